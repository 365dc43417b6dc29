"""Join events into stories: one matter over the days that it runs, such as a ruling and the reactions to it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix, vstack
from sklearn.preprocessing import normalize

from p3core.analysis.discriminativeness import membership
from p3core.events.item import STORY_DAYS, Item
from p3core.events.linkage import link
from p3core.events.terms import count_words, tfidf

THRESHOLD = 0.04  # of the mean similarity between the events of two stories
_TERMS = 60  # of an event, the heaviest are compared
_FLOOR, _NEIGHBOURS = 0.05, 200  # a weaker similarity counts as none, and so do an event's further ones
_AT_ONCE = 256


def find_stories(items: Sequence[Item]) -> list[list[str]]:
    """The event ids of each story, earliest first. Every item has a date and an event. Their order does not matter."""
    items = sorted(items, key=lambda item: (item.day, item.article_id))
    days, words = np.array([item.day for item in items]), count_words(items)
    first_days: dict[str, int] = {}
    for item in items:
        first_days.setdefault(str(item.event_id), item.day)
    # Rarity is over weeks, not days: within its own days, a big story's words are common.
    events = membership([item.event_id for item in items]) @ tfidf(words, words, days // 7)
    edges = _similarities(_heaviest(csr_matrix(normalize(events)), _TERMS), np.array(list(first_days.values())))
    stories: dict[int, list[str]] = {}
    labels = link(np.arange(len(first_days)), 0, edges.row, edges.col, edges.data, THRESHOLD)
    for event_id, label in zip(first_days, labels.tolist(), strict=True):
        stories.setdefault(label, []).append(event_id)
    return list(stories.values())


def _similarities(events: csr_matrix, days: np.ndarray) -> coo_matrix:
    """Of each event with the earlier ones of the last few days."""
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
