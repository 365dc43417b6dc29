"""What a linear stance model sees of a text: hashed words and word pairs, with outlets' names left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.words import Words, hash_words, ngrams

BUCKET_BITS = 23
BUCKETS = 1 << BUCKET_BITS
_GAP = np.zeros(1, np.uint32)  # stands between texts, and where a name was


class Featurizer:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names))
        hashes = defaultdict(list)
        for words in filter(len, map(hash_words, self.names)):
            hashes[len(words)].append(ngrams(words, len(words))[0])
        self._is_name = {length: set(map(int, found)) for length, found in hashes.items()}
        self._may_be_name = np.zeros(1 << 16, bool)
        self._may_be_name[[value >> 16 for found in self._is_name.values() for value in found]] = True

    def buckets(self, texts: Sequence[Words]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        """For every word and word pair: the index of its text, and its bucket."""
        words = np.concatenate([part for text in texts for part in (text, _GAP)])
        owners = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
        is_kept = words != 0
        for length, names in self._is_name.items():
            runs = ngrams(words, length)
            likely = np.flatnonzero(self._may_be_name[runs >> 16])
            starts = likely[np.isin(runs[likely], list(names))]
            for offset in range(length):
                is_kept[starts + offset] = False
        is_pair = is_kept[:-1] & is_kept[1:]
        hashes = np.concatenate([words[is_kept], ngrams(words, 2)[is_pair]])
        return np.concatenate([owners[is_kept], owners[:-1][is_pair]]), hashes >> (32 - BUCKET_BITS)


class Vocabulary:
    """The buckets that a model has weights for, and their inverse document frequencies."""

    def __init__(self, featurizer: Featurizer, buckets: NDArray[np.uint32], idf: NDArray[np.floating]) -> None:
        self.featurizer, self.buckets, self.idf = featurizer, buckets, idf.astype(np.float32)
        self._column_after = np.zeros(BUCKETS, np.int32)  # a bucket's column + 1, or 0
        self._column_after[buckets] = np.arange(1, len(buckets) + 1)

    def weigh(self, texts: Sequence[Words]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]:
        """Rows, columns and values of the texts' TF-IDF matrix. Counts are logarithmic, and rows have length 1."""
        owners, buckets = self.featurizer.buckets(texts)
        found = self._column_after[buckets]
        is_known = found > 0
        cells, counts = np.unique((owners[is_known] << 32) | (found[is_known] - 1), return_counts=True)
        rows, columns = cells >> 32, cells & 0xFFFFFFFF
        values = (1 + np.log(counts.astype(np.float32))) * self.idf[columns]
        lengths = np.sqrt(np.bincount(rows, values * values)).astype(np.float32)
        return rows, columns, values / lengths[rows]
