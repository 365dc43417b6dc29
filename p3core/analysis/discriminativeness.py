"""The discriminativeness ratio (the paper's equation 1): how much more one class of texts uses a word than another."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

MIN_COUNT, MIN_TEXTS = 20, 5  # over both classes
_WORD = re.compile(r"[^\W\d_]+(?:['.-][^\W\d_]+)*")  # "don't", "n.s.a" and "far-right" are one word each
_ADDRESS = re.compile(r"@|://|www\.|\.(?:com|org|net|gov)\b")


class WordRatio(NamedTuple):
    word: str
    left_count: int
    right_count: int
    ratio: float
    ci_low: float
    ci_high: float
    n_texts: int
    n_outlets: int
    top_outlet_share: float


def word_ratios(
    left: Sequence[str],
    right: Sequence[str],
    outlets: Sequence[Hashable] | None = None,
    min_count: int = MIN_COUNT,
    min_texts: int = MIN_TEXTS,
) -> list[WordRatio]:
    """Each word's relative frequency in `right` divided by that in `left`, highest first. Any two classes will do.

    `outlets` gives the source of each text, first for `left` and then for `right`. Without it, each text counts as a
    separate source. A count of zero is treated as one half. The 95% interval is Wilson's, widened for a word whose uses
    are concentrated in a few texts.
    """
    if outlets is not None and len(outlets) != len(left) + len(right):
        raise ValueError(f"{len(outlets)} outlets were given for {len(left) + len(right)} texts")
    words, counts = _count([*left, *right])  # [texts, words]
    lengths = counts.sum(axis=1)
    classes = (slice(len(left)), slice(len(left), None))
    totals = np.array([[lengths[texts].sum()] for texts in classes])
    n_texts = (counts > 0).sum(axis=0)
    kept = np.flatnonzero((counts.sum(axis=0) >= min_count) & (n_texts >= min_texts))
    if not totals.all() or not len(kept):
        return []
    counts = counts[:, kept]
    uses = np.array([counts[texts].sum(axis=0) for texts in classes])  # [classes, words]
    floored = np.maximum(uses, 0.5)
    ratio = (floored[1] / totals[1]) / (floored[0] / totals[0])
    scatter = sum(_squared_residuals(counts[texts], lengths[texts]) for texts in classes)
    dispersion = np.maximum(scatter / uses.sum(axis=0), 1)  # 1 where a word's uses are independent
    error = np.sqrt(dispersion * (1 / floored).sum(axis=0))  # of the ratio's logarithm
    # Wilson's interval, as odds. Wald's, exp(z * error), would call 58 uses against none a matter of chance.
    spread = np.exp(2 * np.arcsinh(ndtri(0.975) * error / 2))
    by_outlet = membership(range(len(lengths)) if outlets is None else outlets) @ counts
    top_share = by_outlet.max(axis=0).toarray() / uses.sum(axis=0)
    columns = (*uses, ratio, ratio / spread, ratio * spread, n_texts[kept], (by_outlet > 0).sum(axis=0), top_share)
    found = map(WordRatio, (words[index] for index in kept), *(column.tolist() for column in columns))
    return sorted(found, key=lambda each: (-each.ratio, each.word))


def _count(texts: Sequence[str]) -> tuple[list[str], csr_array]:
    """The vocabulary and a [texts, words] count matrix.

    Arrow counts whitespace-separated tokens, so that Python has to split each distinct token into words only once.
    """
    split = pc.utf8_split_whitespace(pc.utf8_lower(pa.array(texts, pa.large_string())))
    tokens = split.flatten().dictionary_encode()
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(word.removesuffix("'s"), len(columns)))
        for row, token in enumerate(tokens.dictionary.to_pylist())
        if not _ADDRESS.search(token)
        for word in _WORD.findall(token.replace("’", "'").replace(".'", "'"))
    ]
    in_text = csr_array(
        (np.ones(len(tokens), np.int32), tokens.indices.to_numpy(), split.offsets.to_numpy()),
        shape=(len(texts), len(tokens.dictionary)),
    )
    in_token = csr_array(
        (np.ones(len(cells), np.int32), tuple(np.array(cells, np.int32).reshape(-1, 2).T)),
        shape=(len(tokens.dictionary), len(columns)),
    )
    return list(columns), in_text @ in_token


def _squared_residuals(counts: csr_array, lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each word, the sum over texts of (count - rate * length)², expanded so that the matrix stays sparse."""
    rate = counts.sum(axis=0) / lengths.sum()
    return counts.astype(float).power(2).sum(axis=0) - 2 * rate * (lengths @ counts) + rate**2 * (lengths @ lengths)


def membership(outlets: Sequence[Hashable]) -> csr_array:
    numbers: dict[Hashable, int] = {}
    rows = [numbers.setdefault(outlet, len(numbers)) for outlet in outlets]
    return csr_array((np.ones(len(rows), np.int32), (rows, np.arange(len(rows)))))  # [outlets, texts]
