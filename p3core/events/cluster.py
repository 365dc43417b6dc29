"""From embedded articles to clusters: neighbours, copies, pair chances, their revision, then linkage."""

from collections.abc import Sequence

import numpy as np

from p3core.events.copies import set_copies_aside
from p3core.events.graph import Graph
from p3core.events.item import Item
from p3core.events.linkage import link
from p3core.events.neighbours import find_neighbours
from p3core.events.networks import shipped
from p3core.events.pairs import candidates

THRESHOLD = 0.35  # the mean chance of one event, over their pairs, at which two clusters join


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

    reader, *revisers = shipped()
    graph = Graph.of(items, neighbours, candidates(items, neighbours), reader)
    for network in revisers:
        graph = graph.revised(network)
    kept, place = np.unique(original, return_inverse=True)
    linked = link(labels[kept], events, place[graph.first], place[graph.second], graph.chance, THRESHOLD)
    return np.where(is_settled, settled, linked[place])
