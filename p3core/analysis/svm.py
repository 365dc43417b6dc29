"""A linear support vector machine on the TF-IDF of hashed word 1- to 3-grams."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from p3core.corpus.words import Words, ngrams

BUCKET_BITS = 23
MIN_SEGMENTS = 2  # an n-gram is used only if this many training segments contain it


def features(train: Sequence[Words], test: Sequence[Words]) -> tuple[csr_array, csr_array] | None:
    """The training and test matrices. None if no n-gram occurs in enough training segments."""
    seen = _counts(train)
    kept = np.flatnonzero(np.bincount(seen.indices) >= MIN_SEGMENTS)
    if not len(kept):
        return None
    seen, weigh = seen[:, kept], TfidfTransformer(sublinear_tf=True)
    return weigh.fit_transform(seen), weigh.transform(_counts(test)[:, kept])


def predict(
    train: csr_array, labels: NDArray[np.bool_], weights: NDArray[np.float64], test: csr_array
) -> NDArray[np.bool_]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the cap on passes bounds the time
        model = LinearSVC(dual=True, tol=0.1, max_iter=50, random_state=0).fit(train, labels, sample_weight=weights)
    return model.predict(test)


def _counts(segments: Sequence[Words]) -> csr_array:
    words = np.concatenate(segments)
    owners = np.repeat(np.arange(len(segments), dtype=np.int64), [len(segment) for segment in segments])
    cells = []
    for n in (1, 2, 3):
        runs = ngrams(words, n)
        is_within = owners[: len(runs)] == owners[n - 1 :]
        cells.append((owners[: len(runs)] << BUCKET_BITS | runs >> (32 - BUCKET_BITS))[is_within])
    found, counts = np.unique(np.concatenate(cells), return_counts=True)
    starts = np.searchsorted(found, np.arange(len(segments) + 1) << BUCKET_BITS).astype(np.int32)
    buckets = (found & (1 << BUCKET_BITS) - 1).astype(np.int32)
    return csr_array((counts.astype(np.float32), buckets, starts), shape=(len(segments), 1 << BUCKET_BITS))
