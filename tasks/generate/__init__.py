"""Writing summaries and flipped headlines."""
