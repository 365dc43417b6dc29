"""Evaluation: draw a sample, make its outputs current, score them, and store the figures."""
