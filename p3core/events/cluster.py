"""From embedded articles to clusters: neighbours, copies, pair chances, then linkage."""

from collections.abc import Sequence

import numpy as np

from p3core.events.copies import set_copies_aside
from p3core.events.item import Item
from p3core.events.linkage import link
from p3core.events.neighbours import find_neighbours
from p3core.events.pairs import candidates, chance

THRESHOLD = 0.4  # the mean chance of one event, over their pairs, at which two clusters join
_NEGLIGIBLE = 0.02


def cluster(items: Sequence[Item], vectors: np.ndarray, settled: np.ndarray, events: int) -> np.ndarray:
    """A label for each of `items`, which are in date order.

    `settled` numbers each item's stored event, below `events`, or is -1. New events get labels from `events` up.
    """
    neighbours = find_neighbours(items, vectors)
    original = set_copies_aside(neighbours)
    labels = events + np.arange(len(items))
    is_settled = settled >= 0
    labels[original[is_settled]] = settled[is_settled]  # a new original follows its stored copy
    labels[is_settled] = settled[is_settled]

    kept, place = np.unique(original, return_inverse=True)
    edges = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    for first, second, features in candidates(items, neighbours):
        weights = chance(features)
        likely = weights > _NEGLIGIBLE
        edges.append((place[first[likely]], place[second[likely]], weights[likely]))
    first, second, weights = map(np.concatenate, zip(*edges, strict=True))
    return np.where(is_settled, settled, link(labels[kept], events, first, second, weights, THRESHOLD)[place])
