"""Clusters embedded articles: find neighbours, set copies aside, score the pairs, revise the scores, and link."""

from collections.abc import Sequence

import numpy as np

from p3core.events.copies import set_copies_aside
from p3core.events.graph import Graph
from p3core.events.item import Item
from p3core.events.linkage import link
from p3core.events.neighbours import find_neighbours
from p3core.events.networks import shipped
from p3core.events.pairs import candidates

THRESHOLD = 0.35  # two clusters join if their pairs' mean probability of being one event reaches this


def cluster(items: Sequence[Item], vectors: np.ndarray, settled: np.ndarray, events: int) -> np.ndarray:
    """A cluster label for each of `items`, which are in date order.

    `settled` has the number of each item's stored event, which is below `events`, or -1 if it has none. New events get
    labels from `events` up.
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
