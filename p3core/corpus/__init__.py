"""Turning articles into a corpus: canonical names, duplicates, events and splits."""
