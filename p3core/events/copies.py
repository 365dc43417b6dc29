"""Near copies, such as one wire story in several outlets. Left in, they make every other neighbour look distant."""

import numpy as np

from p3core.events.neighbours import Neighbours

_COPY = 0.8  # the blend from which an article is a copy of an earlier one


def set_copies_aside(neighbours: Neighbours) -> np.ndarray:
    """Take the copies out of `neighbours`, in place. Returns each article's original, which is mostly itself."""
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
        index[row, len(kept) :], signals[row, len(kept) :] = -1, signals[row, -1]  # the crowd is as dense as it was
    return original
