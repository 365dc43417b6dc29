"""Metrics of single outputs, and figures with intervals over many."""

Scores = dict[str, list[float]]  # by metric, one for each output
