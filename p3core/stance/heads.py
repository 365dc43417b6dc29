"""How a bag-of-words model's weighted sums become a logit for each side."""

import numpy as np
from numpy.typing import NDArray

from p3core.records import SIDES

Array = NDArray[np.float64]

SHARPNESS = 5  # of the soft maximum over a side's publishers
# The mixture's weight by length in words: short texts cannot be matched to a publisher.
MIXTURE_SHARE = {70: 0.0, 400: 0.85}


def linear(sums: Array, words: NDArray[np.int64]) -> Array:
    return sums


def network(sums: Array, words: NDArray[np.int64], weights: list[list[float]], bias: list[float]) -> Array:
    # Not a matrix product, whose last digits depend on how many texts are read at once.
    return (np.maximum(sums, 0)[:, :, None] * weights).sum(axis=1) + bias


def mixture(sums: Array, words: NDArray[np.int64], sides: list[int]) -> Array:
    """The first columns of `sums` score the sides. Each further one scores a publisher, whose side is in `sides`.

    One side's outlets write too differently for a single set of weights, so a side scores about as high as its
    best-matching publisher.
    """
    whole, parts = sums[:, : len(SIDES)], SHARPNESS * sums[:, len(SIDES) :]
    pooled = [np.logaddexp.reduce(parts[:, np.equal(sides, side)], axis=1) for side in range(len(SIDES))]
    share = np.interp(np.log1p(words), np.log1p(list(MIXTURE_SHARE)), list(MIXTURE_SHARE.values()))[:, None]
    return (1 - share) * whole + share * np.stack(pooled, axis=1) / SHARPNESS
