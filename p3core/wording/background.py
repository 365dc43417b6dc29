"""How common each phrase and word is in news of every subject. One background serves many subjects."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csc_array

from p3core.wording import runs
from p3core.wording.tokens import Flags, Keys, Tokens

_CHARS = 4000  # of each text. Its furniture stays in, so that it counts as common


class Uses:
    """Which texts use each term. Repeats within a text are one author's choice, and count once."""

    def __init__(self, keys: Keys, texts: NDArray[np.integer], n_texts: int) -> None:
        """`keys` and `texts` have an entry for each use. Terms are numbered in the order of their first use."""
        encoded = pa.array(keys).dictionary_encode()
        self.keys, self.term = encoded.dictionary, encoded.indices.to_numpy()
        self.matrix = csc_array((np.ones(len(keys), bool), (texts, self.term)), shape=(n_texts, len(self.keys)))

    def count(self, weights: NDArray) -> NDArray[np.float64]:
        """For each term, the summed weight of the texts that use it."""
        return weights.astype(np.float64) @ self.matrix

    def texts(self, term: int) -> NDArray[np.integer]:
        return self.matrix.indices[self.matrix.indptr[term] : self.matrix.indptr[term + 1]]

    def lifts(self, other: "Uses", is_counted: Flags) -> NDArray[np.float64]:
        """For each term, its share of these uses over its share of those in the counted texts of `other`."""
        here, there = self.count(np.ones(self.matrix.shape[0])), other.count(is_counted)
        places = pc.index_in(self.keys, other.keys).fill_null(len(there)).to_numpy()
        return (here / here.sum()) / ((np.append(there, 0)[places] + 1) / max(there.sum(), 1))


def word_uses(tokens: Tokens, n_texts: int) -> Uses:
    return Uses(tokens.key, tokens.text, n_texts)


class Background:
    def __init__(self, texts: dict[str, str]) -> None:
        """`texts` are by article id."""
        tokens = Tokens([text[:_CHARS] for text in texts.values()])
        found = runs.phrases(tokens, np.zeros(len(tokens.word), bool))
        self._ids = list(texts)
        self.phrases = Uses(found.key, tokens.text[found.start], len(texts))
        self.words = word_uses(tokens, len(texts))

    def is_outside(self, subject: Collection[str]) -> Flags:
        """For each text, whether its article is not one of these."""
        return np.array([article_id not in subject for article_id in self._ids], bool)
