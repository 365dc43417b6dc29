"""Keeping a warehouse healthy: compacting, checking, repairing and erasing."""
