"""Figures with 95% intervals. They are seeded, so the same scores always give the same row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bounds = tuple[float, float]

RESAMPLES, _AT_ONCE = 1000, 100
MIN_RESAMPLED = 10
_Z = 1.959964


class Figure(NamedTuple):
    value: float
    ci_low: float
    ci_high: float
    n: int


def share(hits: Sequence[float]) -> Figure:
    """A rate with Wilson's interval, which is reliable even at 0%, at 100% and for small samples."""
    n, rate = len(hits), float(np.mean(hits))
    centre = (rate + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * float(np.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2))) / (1 + _Z**2 / n)
    return Figure(rate, min(rate, max(0.0, centre - half)), max(rate, min(1.0, centre + half)), n)


def mean(values: Sequence[float], bounds: Bounds) -> Figure:
    array = np.asarray(values, float)
    return _interval(float(array.mean()), lambda picks: array[picks].mean(axis=1), len(array), bounds)


def bootstrap(statistic: Callable[[NDArray[np.int64]], float], n: int, bounds: Bounds) -> Figure:
    """A percentile bootstrap over `n` items. `statistic` is called with the indices of each resample."""
    return _interval(float(statistic(np.arange(n))), lambda picks: list(map(statistic, picks)), n, bounds)


def _interval(value: float, resampled: Callable[[NDArray[np.int64]], ArrayLike], n: int, bounds: Bounds) -> Figure:
    """The bootstrap interval, widened in the two cases where resampling would be overconfident.

    With very few items, the interval is all of `bounds`, the range of the statistic. If all the items are equal, it
    follows the rule of three: a share of 3 in n could lie anywhere within `bounds`.
    """
    if n < MIN_RESAMPLED:
        return Figure(value, *bounds, n)
    chance = np.random.default_rng(0)
    found = [resampled(chance.integers(n, size=(_AT_ONCE, n))) for _ in range(RESAMPLES // _AT_ONCE)]
    low, high = np.percentile(np.concatenate(found), [2.5, 97.5])
    if low == high:
        low, high = (value + (bound - value) * 3 / n for bound in bounds)
    return Figure(value, min(value, float(low)), max(value, float(high)), n)
