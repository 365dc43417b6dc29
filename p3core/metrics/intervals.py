"""Figures with 95% intervals. They are seeded, so the same scores always give the same row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bounds = tuple[float, float]

RESAMPLES = 1000
MIN_RESAMPLED = 10
_Z = 1.959964


class Figure(NamedTuple):
    value: float
    ci_low: float
    ci_high: float
    n: int


def share(hits: Sequence[float]) -> Figure:
    """A rate, with Wilson's interval, which stays honest at 0%, at 100% and on few articles."""
    n, rate = len(hits), float(np.mean(hits))
    centre = (rate + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * float(np.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2))) / (1 + _Z**2 / n)
    return Figure(rate, min(rate, max(0.0, centre - half)), max(rate, min(1.0, centre + half)), n)


def mean(values: Sequence[float], bounds: Bounds) -> Figure:
    array = np.asarray(values, float)
    return bootstrap(lambda picks: array[picks].mean(), len(array), bounds)


def bootstrap(statistic: Callable[[NDArray[np.int64]], float], n: int, bounds: Bounds) -> Figure:
    """A statistic of the items that it is given the indices of, with its percentile interval.

    Resampling claims false certainty for a few items, and for items that are all alike. The first get all of `bounds`,
    the values that the statistic can take. The others get the rule of three: 3 in n more could be anything.
    """
    value = float(statistic(np.arange(n)))
    if n < MIN_RESAMPLED:
        return Figure(value, *bounds, n)
    chance = np.random.default_rng(0)
    low, high = np.percentile([statistic(chance.integers(n, size=n)) for _ in range(RESAMPLES)], [2.5, 97.5])
    if low == high:
        low, high = (value + (bound - value) * 3 / n for bound in bounds)
    return Figure(value, min(value, float(low)), max(value, float(high)), n)
