"""Figures with 95% intervals. They are seeded, so the same scores always give the same row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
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


def mean(values: Sequence[float], bounds: tuple[float, float] = (-np.inf, np.inf)) -> Figure:
    """A mean, with a bootstrap interval. One value says nothing of the spread: its interval is `bounds`."""
    array = np.asarray(values, float)
    if len(array) == 1:
        return Figure(float(array[0]), *bounds, 1)
    return bootstrap(lambda picks: array[picks].mean(), len(array))


def bootstrap(statistic: Callable[[NDArray[np.int64]], float], n: int) -> Figure:
    """A statistic of the items that it is given the indices of, with its percentile interval."""
    chance = np.random.default_rng(0)
    low, high = np.percentile([statistic(chance.integers(n, size=n)) for _ in range(RESAMPLES)], [2.5, 97.5])
    return Figure(float(statistic(np.arange(n))), float(low), float(high), n)
