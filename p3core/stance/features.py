"""The features of a bag-of-words model: the word n-grams in a text, excluding outlets' names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.words import Words, hash_words, ngrams

BUCKET_BITS = 26
BUCKETS = 1 << BUCKET_BITS
# A few papers write "Mr. Trump" throughout. A model that sees it puts every one of them on the same side.
HONORIFICS = ("Mr", "Mrs", "Ms")
_HONORIFICS = hash_words(" ".join(HONORIFICS))
_GAP = np.zeros(1, np.uint32)  # a separator between texts, which also replaces a masked name


class Featurizer:
    def __init__(self, names: Iterable[str], longest_run: int) -> None:
        self.names, self.longest_run = sorted(set(names)), longest_run
        hashes = defaultdict(list)
        for words in filter(len, map(hash_words, self.names)):
            hashes[len(words)].append(ngrams(words, len(words))[0])
        self._names = {length: np.unique(found) for length, found in hashes.items()}
        self._may_be_name = np.zeros(1 << 16, bool)
        self._may_be_name[[value >> 16 for found in hashes.values() for value in found]] = True

    def cells(self, texts: Sequence[Words]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The hash bucket and text index of each distinct n-gram in each text, sorted by bucket."""
        words = np.concatenate([part for text in texts for part in (text, _GAP)])
        owners = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
        is_said = ~np.isin(words, _HONORIFICS)
        words, owners = words[is_said], owners[is_said]
        is_kept = words != 0
        for length, names in self._names.items():
            runs = ngrams(words, length)
            likely = np.flatnonzero(self._may_be_name[runs >> 16])
            starts = likely[np.isin(runs[likely], names)]
            for offset in range(length):
                is_kept[starts + offset] = False
        found, is_whole = [], np.ones(len(words) + 1, bool)
        for length in range(1, self.longest_run + 1):
            is_whole = is_whole[:-1] & is_kept[length - 1 :]
            buckets = (ngrams(words, length)[is_whole] >> (32 - BUCKET_BITS)).astype(np.int64)
            found.append((buckets << 32) | owners[: len(is_whole)][is_whole])
        cells = np.sort(np.concatenate(found))
        cells = cells[np.diff(cells, prepend=-1) != 0]
        return (cells >> 32).astype(np.uint32), cells & 0xFFFFFFFF


class Vocabulary:
    """The buckets that a model has weights for, in order, and how much each counts."""

    def __init__(self, featurizer: Featurizer, buckets: NDArray[np.uint32], scales: NDArray[np.floating]) -> None:
        self.featurizer, self.buckets, self.scales = featurizer, buckets, scales.astype(np.float32)

    def weigh(self, texts: Sequence[Words]) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float32]]:
        """The texts' feature matrix with unit-length rows, as CSR arrays: row starts, columns and values."""
        rows, columns = self.find(texts)
        cells = np.sort((rows << 32) | columns)
        rows, columns = cells >> 32, cells & 0xFFFFFFFF
        values = self.scales[columns]
        values /= np.sqrt(np.bincount(rows, values * values)).astype(np.float32)[rows]
        return np.searchsorted(rows, np.arange(len(texts) + 1)), columns, values

    def find(self, texts: Sequence[Words]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        buckets, rows = self.featurizer.cells(texts)
        columns = np.searchsorted(self.buckets, buckets).clip(max=len(self.buckets) - 1)
        is_known = self.buckets[columns] == buckets
        return rows[is_known], columns[is_known]
