"""Metrics of single outputs, and figures with intervals over many."""
