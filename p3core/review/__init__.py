"""Blind reviews of summaries, and of flips with the questions of Chen et al. (2018)."""
