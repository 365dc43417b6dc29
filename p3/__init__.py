"""p3 shows how news is slanted, and keeps machines from changing the slant."""
