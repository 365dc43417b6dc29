"""Keys that near-duplicate articles share: MinHash bands of the text, its opening, and the headline.

Splits and models store them, so the scheme never changes.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import xxhash
from numpy.typing import NDArray

from p3core.corpus.words import Words, hash_words, ngrams
from p3core.text.hashing import number

Fingerprints = NDArray[np.uint64]

# Two texts share a band with probability 99.8% if 80% of their 5-grams match, 54% at 50%, and 0.1% at 10%.
BANDS, BAND_SIZE, RUN_WORDS = 12, 4, 5
OPENING_WORDS = 25  # an excerpt has these in common with its article
MIN_HEADLINE_WORDS = 6

_SEEDS = np.array([number("minhash", index) | 1 for index in range(BANDS * BAND_SIZE)], np.uint64)
_PERMUTATIONS = _SEEDS.astype(np.uint32)[:, None]  # odd multipliers, each a permutation of 32-bit numbers
_MAX_WORDS = 20_000  # longer texts are cut to this length


def fingerprint(headline: Words, text: Words) -> Fingerprints:
    return fingerprint_each([headline], [text])[0]


def fingerprint_each(headlines: Sequence[Words], texts: Sequence[Words]) -> list[Fingerprints]:
    """The fingerprints of several articles in one pass."""
    bands = iter(_bands([text[:_MAX_WORDS] for text in texts if len(text) >= OPENING_WORDS]))
    found = []
    for headline, text in zip(headlines, texts, strict=True):
        whole = [text[:OPENING_WORDS]] if len(text) else []
        if len(headline) >= MIN_HEADLINE_WORDS or not whole:
            whole.append(headline)
        keys = [xxhash.xxh3_64_intdigest(words.tobytes()) for words in whole]
        found.append(np.array(next(bands) + keys if len(text) >= OPENING_WORDS else keys, np.uint64))
    return found


def _bands(texts: list[Words]) -> list[list[int]]:
    if not texts:
        return []
    runs = ngrams(np.concatenate(texts), RUN_WORDS)
    bounds = pairwise(accumulate(map(len, texts), initial=0))
    minima = np.array([(_PERMUTATIONS * runs[start : end - RUN_WORDS + 1]).min(axis=1) for start, end in bounds])
    return (minima * _SEEDS).reshape(-1, BANDS, BAND_SIZE).sum(axis=2).tolist()


def of_text(fingerprints: Fingerprints) -> Fingerprints:
    """The fingerprints that come from an article's text, without the headline's. The article must have a text."""
    return fingerprints[: BANDS + 1 if len(fingerprints) > BANDS else 1]


def with_headline(fingerprints: Fingerprints, headline: Words) -> Fingerprints:
    """An article's fingerprints after its headline has changed. The article must have a text."""
    kept = of_text(fingerprints)
    return np.concatenate([kept, fingerprint(headline, headline[:0])]) if len(headline) >= MIN_HEADLINE_WORDS else kept


def text_fingerprint(text: str, headline: str | None = None) -> Fingerprints:
    return fingerprint(hash_words(headline or ""), hash_words(text))


def pooled(articles: Sequence[Sequence[int]]) -> Fingerprints:
    """The fingerprints of several articles as one sorted array, which is how a model stores its training texts."""
    return np.unique(np.fromiter((key for keys in articles for key in keys), np.uint64))


def is_among(articles: Sequence[Sequence[int]], pool: Fingerprints) -> NDArray[np.bool_]:
    """For each article's fingerprints, whether it or a near-duplicate is in the pool."""
    keys = np.fromiter((key for keys in articles for key in keys), np.uint64)
    owners = np.repeat(np.arange(len(articles)), [len(keys) for keys in articles])
    return (
        np.bincount(owners[np.searchsorted(pool, keys, "right") > np.searchsorted(pool, keys)], minlength=len(articles))
        > 0
    )


def half(fingerprints: Sequence[int]) -> int:
    """0 or 1: which of guide and judge trains on the article. It depends only on the text, so all warehouses agree."""
    return (fingerprints[0] >> 32) & 1
