"""Blind reviews of flips, with the questions of Chen et al. (2018)."""
