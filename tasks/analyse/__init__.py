"""Analyses of how the sides word their news."""
