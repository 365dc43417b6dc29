"""Finds near copies, such as one wire story in several outlets, which would make all other neighbours look distant."""

import numpy as np

from p3core.events.neighbours import Neighbours

_COPY = 0.8  # an article is a copy of an earlier one if their blended similarity reaches this


def set_copies_aside(neighbours: Neighbours) -> np.ndarray:
    """Remove the copies from `neighbours`, in place. Returns each article's original, which is usually itself."""
    index, signals, _ = neighbours
    everyone = np.arange(len(index))
    original = np.minimum(everyone, np.where(signals[:, :, 0] >= _COPY, index, len(index)).min(axis=1))
    while (original != original[original]).any():
        original = original[original]
    is_copy = original != everyone
    is_gone = (is_copy[index] & (index >= 0)) | is_copy[:, None]
    for row in np.flatnonzero(is_gone.any(axis=1)):
        kept = np.flatnonzero(~is_gone[row])
        index[row, : len(kept)], signals[row, : len(kept)] = index[row, kept], signals[row, kept]
        index[row, len(kept) :], signals[row, len(kept) :] = -1, signals[row, -1]  # pad without changing the density
    return original
