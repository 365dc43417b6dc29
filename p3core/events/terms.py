"""TF-IDF vectors whose document frequencies come from the days around each article."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer
from sklearn.preprocessing import normalize

from p3core.events.item import WINDOW_DAYS, Item

_WORD = re.compile(r"\d[\d,.]*\d|\w\w+")
_STEM = 5  # letters kept of a word, so that "indicted" matches "indictment"
_UNSEEN = 100  # added to each window's size, or the words of a quiet day's only event would get no weight


class Terms(NamedTuple):
    """Unit rows, one for each article."""

    words: csr_matrix
    headline: csr_matrix
    phrases: csr_matrix
    names: csr_matrix


def windows(days: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """For each of the sorted `days`: its rows, and the rows within the window of it."""
    for day in np.unique(days):
        first, start, stop, last = np.searchsorted(days, [day - WINDOW_DAYS, day, day + 1, day + WINDOW_DAYS + 1])
        yield slice(start, stop), slice(first, last)


def weigh(items: Sequence[Item], days: np.ndarray) -> Terms:
    """The vectors of `items`, which are in date order."""
    words = count_words(items)
    headline = _count(items, lambda item: _stems(item.head))
    phrases = _count(items, lambda item: [" ".join(pair) for pair in pairwise(_stems(item.opening))])
    names = _count(items, lambda item: [word for word in _WORD.findall(item.lead) if not word[0].islower()])
    return Terms(
        tfidf(words, words, days),
        tfidf(headline, words, days),
        tfidf(phrases, phrases, days),
        tfidf(names, names, days),
    )


def count_words(items: Sequence[Item]) -> csr_matrix:
    """Hashed counts of stems, in which the headline counts twice."""
    return _count(items, lambda item: _stems(item.head) + _stems(item.opening))


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in _WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS]


def _count(items: Sequence[Item], terms: Callable[[Item], list[str]]) -> csr_matrix:
    hasher = HashingVectorizer(analyzer=terms, n_features=2**18, alternate_sign=False, norm=None, dtype=np.float32)
    return hasher.transform(items)


def tfidf(counts: csr_matrix, corpus: csr_matrix, days: np.ndarray) -> csr_matrix:
    """The TF-IDF of `counts`, with document frequencies from `corpus`, which must contain all its terms."""
    weights = 1 + np.log(counts.data)
    for day, window in windows(days):
        seen = corpus.indices[corpus.indptr[window.start] : corpus.indptr[window.stop]]
        terms, frequency = np.unique(seen, return_counts=True)
        cells = slice(counts.indptr[day.start], counts.indptr[day.stop])
        idf = np.log((window.stop - window.start + _UNSEEN) / frequency, dtype=np.float32)
        weights[cells] *= idf[np.searchsorted(terms, counts.indices[cells])]
    used = np.unique(corpus.indices)  # drop empty columns, which would slow every later product
    cells_of_rows = weights, np.searchsorted(used, counts.indices), counts.indptr
    return normalize(csr_matrix(cells_of_rows, shape=(len(days), len(used) + 1)), copy=False)
