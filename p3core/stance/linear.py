"""A linear stance model on TF-IDF. Reading needs only NumPy, so it loads in milliseconds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import paragraphs
from p3core.corpus.words import Words, hash_words
from p3core.records import SIDES
from p3core.stance.features import Featurizer, Vocabulary
from p3core.stance.model import Probabilities

_TEXTS_AT_ONCE = 256


def prose_words(text: str) -> Words:
    return hash_words("\n".join(paragraphs(text)))


@dataclass
class LinearStance:
    vocabulary: Vocabulary
    weights: NDArray[np.float32]  # [sides, columns]
    bias: NDArray[np.float32]  # [sides]

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        logits = np.zeros((len(texts), len(SIDES))) + self.bias
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            words = [prose_words(text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            rows, columns, values = self.vocabulary.weigh(words)
            for side, weights in enumerate(self.weights):
                logits[start : start + len(words), side] += np.bincount(rows, values * weights[columns], len(words))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / "linear.npz",
            bucket_steps=np.diff(self.vocabulary.buckets, prepend=0).astype(np.uint32),  # small, so they compress
            idf=self.vocabulary.idf.astype(np.float16),
            weights=self.weights.astype(np.float16),
            bias=self.bias,
        )
        (folder / "masked-names.json").write_text(json.dumps(self.vocabulary.featurizer.names))

    @classmethod
    def load(cls, folder: Path) -> Self:
        featurizer = Featurizer(json.loads((folder / "masked-names.json").read_bytes()))
        with np.load(folder / "linear.npz") as arrays:
            vocabulary = Vocabulary(featurizer, arrays["bucket_steps"].cumsum(dtype=np.uint32), arrays["idf"])
            return cls(vocabulary, arrays["weights"].astype(np.float32), arrays["bias"])
