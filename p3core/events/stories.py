"""Joins related events of several days into stories, such as a ruling and the reactions to it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix, vstack
from sklearn.preprocessing import normalize

from p3core.analysis.discriminativeness import membership
from p3core.events.item import STORY_DAYS, Item
from p3core.events.linkage import link
from p3core.events.terms import count_words, tfidf

THRESHOLD = 0.04  # two stories join if the mean similarity of their events reaches this
_TERMS = 60  # terms kept per event, by TF-IDF weight
_FLOOR, _NEIGHBOURS = 0.05, 200  # a similarity must reach _FLOOR and be in an event's top _NEIGHBOURS
_AT_ONCE = 256


def find_stories(items: Sequence[Item]) -> list[list[str]]:
    """The event ids of each story, earliest first. Every item has a date and an event. Their order does not matter."""
    items = sorted(items, key=lambda item: (item.day, item.article_id))
    days, words = np.array([item.day for item in items]), count_words(items)
    first_days: dict[str, int] = {}
    for item in items:
        first_days.setdefault(str(item.event_id), item.day)
    # Document frequencies are taken over weeks, because a big story's words are common during its own days.
    events = membership([item.event_id for item in items]) @ tfidf(words, words, days // 7)
    edges = _similarities(_heaviest(csr_matrix(normalize(events)), _TERMS), np.array(list(first_days.values())))
    stories: dict[int, list[str]] = {}
    labels = link(np.arange(len(first_days)), 0, edges.row, edges.col, edges.data, THRESHOLD)
    for event_id, label in zip(first_days, labels.tolist(), strict=True):
        stories.setdefault(label, []).append(event_id)
    return list(stories.values())


def _similarities(events: csr_matrix, days: np.ndarray) -> coo_matrix:
    """The similarity of each event to the earlier events of the last few days."""
    parts = []
    for start in range(0, len(days), _AT_ONCE):
        stop, first = min(start + _AT_ONCE, len(days)), int(np.searchsorted(days, days[start] - STORY_DAYS))
        found = (events[start:stop] @ events[first:stop].T).tocoo()
        later, earlier = found.row + start, found.col + first
        kept = (earlier < later) & (days[later] - days[earlier] <= STORY_DAYS) & (found.data >= _FLOOR)
        cells = (found.data[kept], (found.row[kept], earlier[kept]))
        parts.append(_heaviest(csr_matrix(cells, shape=(stop - start, len(days))), _NEIGHBOURS))
    return vstack(parts).tocoo()


def _heaviest(matrix: csr_matrix, count: int) -> csr_matrix:
    """Only the `count` largest values of each row."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.data, rows))
    matrix.data[order[np.arange(len(order)) - matrix.indptr[rows] >= count]] = 0
    matrix.eliminate_zeros()
    return matrix
