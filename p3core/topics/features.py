"""What the topic model sees of an article: how often it has each word and word pair, the early ones above all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from p3core.corpus.words import hash_each, ngrams

HEADLINE_CHARS, BODY_CHARS = 300, 5000  # no more is read, so a caller need load no more
BUCKET_BITS = 22
_HALF_WEIGHT_AT = 150  # the position at which a word counts half
_HEADLINE_WEIGHT, _PAIRED_WORDS = 3, 400
_WEIGHT_AT = (1 / (1 + np.arange(BODY_CHARS) / _HALF_WEIGHT_AT)).astype(np.float32)


class Item(NamedTuple):
    headline: str | None
    text: str | None = None


def count(items: Sequence[Item], column_of: NDArray[np.int32] | None = None) -> csr_array:
    """[items, buckets], with words in the first half of the buckets and pairs in the second.

    With `column_of` each bucket, it has those columns instead, and the last one is of all that is not known.
    """
    headlines = hash_each([(item.headline or "")[:HEADLINE_CHARS] for item in items])
    texts = hash_each([(item.text or "")[:BODY_CHARS] for item in items])
    hashes, weights, starts = [], [], [0]
    for headline, text in zip(headlines, texts, strict=True):
        words = np.concatenate([headline, text])[:BODY_CHARS]
        pairs = ngrams(words[:_PAIRED_WORDS], 2)
        own = _WEIGHT_AT[: len(words)].copy()
        own[: len(headline)] *= _HEADLINE_WEIGHT
        hashes += [words >> 1, pairs >> 1 | 1 << 31]
        weights += [own, _WEIGHT_AT[: len(pairs)]]
        starts.append(starts[-1] + len(words) + len(pairs))
    columns, width = (np.concatenate(hashes) >> 32 - BUCKET_BITS).astype(np.int32), 1 << BUCKET_BITS
    if column_of is not None:
        columns, width = column_of[columns], int(column_of.max()) + 1
    counts = csr_array((np.concatenate(weights), columns, np.array(starts, np.int32)), shape=(len(items), width))
    counts.sum_duplicates()
    return counts


def weigh(counts: csr_array, scales: NDArray[np.float32]) -> csr_array:
    """Damped counts times their columns' scales, in rows of length 1."""
    weighed = csr_array(
        (np.log1p(1.5 * counts.data) * scales[counts.indices], counts.indices, counts.indptr), counts.shape
    )
    lengths = np.sqrt(weighed.power(2).sum(axis=1))
    weighed.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(counts.indptr))
    return weighed
