"""Evaluation: draw a sample, write its missing outputs, score them, and store the figures."""
