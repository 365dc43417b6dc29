"""Each article's most similar articles within the window, found at a bounded cost for each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from p3core.events.item import Item
from p3core.events.terms import Terms, weigh, windows

NEIGHBOURS = 32
MAX_COMPARED = 4096  # an article is compared with at most this many others
SIGNALS = ("blend", "embedding", "words", "headline", "headline in text", "phrases", "names")
_BLOCK = 256  # articles whose neighbours are found together
_EMBEDDING_SHARE = 0.4


class Neighbours(NamedTuple):
    """Most similar first. Where a window has too few articles, `rows` ends in -1 and `signals` in 0."""

    rows: np.ndarray  # (articles, NEIGHBOURS)
    signals: np.ndarray  # (articles, NEIGHBOURS, SIGNALS), all cosines
    crowd: np.ndarray  # (articles,): how many each was compared with


def find_neighbours(items: Sequence[Item], vectors: np.ndarray) -> Neighbours:
    """The neighbours of articles that are in date order."""
    days = np.array([item.day for item in items])
    terms = weigh(items, days)
    everyone = np.arange(len(days))
    found = Neighbours(
        np.full((len(days), NEIGHBOURS), -1, np.int32),
        np.zeros((len(days), NEIGHBOURS, len(SIGNALS)), np.float32),
        np.ones(len(days), np.float32),
    )
    for day, window in windows(days):
        for rows, columns in blocks(vectors, everyone[day], everyone[window]):
            signals = _signals(vectors, terms, rows, columns)
            distance = np.where(rows[:, None] == columns, np.inf, -signals[0])
            count = min(NEIGHBOURS, len(columns) - 1)
            best = np.argpartition(distance, count, axis=1)[:, :count]
            best = np.take_along_axis(best, np.take_along_axis(distance, best, 1).argsort(axis=1), 1)
            found.rows[rows, :count] = columns[best]
            found.signals[rows, :count] = np.dstack([np.take_along_axis(signal, best, 1) for signal in signals])
            found.crowd[rows] = len(columns)
    return found


def blocks(vectors: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Divide `rows` into blocks of similar articles, each with the MAX_COMPARED `columns` that are nearest to it."""
    sample = vectors[rows[:: 1 + len(rows) // 1024]]
    centre = sample.mean(axis=0)
    keep = max(MAX_COMPARED, len(rows) * MAX_COMPARED // _BLOCK)
    if len(columns) > keep:
        columns = np.sort(columns[np.argpartition(-_project(vectors, columns, centre), keep)[:keep]])
    if len(rows) <= _BLOCK:
        yield rows, columns
        return
    sample -= centre
    axis = sample[0]
    for _ in range(8):  # power iteration, towards the direction in which the rows differ most
        axis = sample.T @ (sample @ axis) / len(sample)
    for half in np.array_split(rows[_project(vectors, rows, axis).argsort(kind="stable")], 2):
        yield from blocks(vectors, half, columns)


def _project(vectors: np.ndarray, rows: np.ndarray, axis: np.ndarray) -> np.ndarray:
    return np.concatenate([vectors[part] @ axis for part in np.array_split(rows, 1 + len(rows) // MAX_COMPARED)])


def _signals(vectors: np.ndarray, terms: Terms, rows: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    """A (rows, columns) matrix for each of SIGNALS."""
    ours, theirs = Terms(*(kind[rows] for kind in terms)), Terms(*(kind[columns] for kind in terms))
    embedding = vectors[rows] @ vectors[columns].T
    words, headline, phrases, names = map(_cosines, ours, theirs)
    across = (_cosines(ours.headline, theirs.words) + _cosines(ours.words, theirs.headline)) / 2
    blend = _EMBEDDING_SHARE * embedding + (1 - _EMBEDDING_SHARE) * words
    return [blend, embedding, words, headline, across, phrases, names]


def _cosines(ours: csr_matrix, theirs: csr_matrix) -> np.ndarray:
    return (theirs @ ours.T).toarray().T
