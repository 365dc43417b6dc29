"""The features of two neighbouring articles, which are the first network's input."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from p3core.events.item import Item
from p3core.events.neighbours import NEIGHBOURS, Neighbours

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # first rows, second rows, features

_RANKS = [0, 1, 3, 7, 15, 31]  # the similarities at these ranks say how crowded an article's surroundings are
_UNRELATED = 0.1  # pairs with a lower blended similarity are not scored
_CIRCLE = 16
_CHUNK = 2**15
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = re.compile("|".join(_WEEKDAYS))


def candidates(items: Sequence[Item], neighbours: Neighbours) -> Iterator[Pairs]:
    """Each pair of neighbours once, in chunks. `items` are in date order."""
    days = np.array([item.day for item in items])
    index, signals, crowd = neighbours
    outlets = np.unique([item.outlet or "" for item in items], return_inverse=True)[1]
    has_outlet = np.array([bool(item.outlet) for item in items])
    blend = signals[:, :, 0]
    best = signals.max(axis=1)
    about = np.column_stack([blend[:, _RANKS], np.log1p([len(item.lead) for item in items])])
    circles = [_circles(index, blend * (index >= 0), power) for power in (2, 6)]
    weekdays = _weekdays(items)
    rows, ranks = np.nonzero((blend > _UNRELATED) & (index >= 0))
    for start in range(0, len(rows), _CHUNK):
        a, rank = rows[start : start + _CHUNK], ranks[start : start + _CHUNK]
        b = index[a, rank]
        points_back = index[b] == a[:, None]
        is_mutual = points_back.any(axis=1)
        rank_back = np.where(is_mutual, points_back.argmax(axis=1), NEIGHBOURS)
        features = np.column_stack(
            [
                signals[a, rank],
                best[a, 1:] + best[b, 1:],
                *(circle[a].multiply(circle[b]).sum(axis=1) for circle in circles),
                np.minimum(about[a], about[b]),
                np.maximum(about[a], about[b]),
                np.log1p(np.minimum(rank, rank_back)),
                np.log1p(np.maximum(rank, rank_back)),
                np.log(crowd[a] * crowd[b]),
                abs(days[a] - days[b]),
                has_outlet[a] & (outlets[a] == outlets[b]),
                weekdays[a].any(axis=1) & weekdays[b].any(axis=1),
                (weekdays[a] * weekdays[b]).sum(axis=1),
            ]
        )
        once = (a < b) | ~is_mutual
        yield a[once], b[once], features[once]


def _circles(index: np.ndarray, blend: np.ndarray, power: int) -> csr_array:
    """A unit vector per article, over itself and its closest neighbours. Articles of one event get similar vectors."""
    members = np.column_stack([np.arange(len(index)), index[:, :_CIRCLE]]).clip(0)
    weights = np.column_stack([blend[:, 0], blend[:, :_CIRCLE]]).clip(0) ** power
    starts = np.arange(len(index) + 1) * (_CIRCLE + 1)
    circles = csr_array((normalize(weights).ravel(), members.ravel(), starts), shape=(len(index), len(index)))
    circles.sum_duplicates()
    return circles


def _weekdays(items: Sequence[Item]) -> np.ndarray:
    """A unit vector of the weekdays that each lead mentions, earlier ones weighing more.

    It separates a story's days.
    """
    named = np.zeros((len(items), len(_WEEKDAYS)))
    for row, item in enumerate(items):
        for place, weekday in enumerate(_WEEKDAY.findall(item.lead), 1):
            named[row, _WEEKDAYS.index(weekday)] += 1 / place
    return normalize(named)
