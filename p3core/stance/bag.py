"""Bag-of-words stance models. Prediction needs only NumPy, so they load very quickly."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import paragraphs
from p3core.corpus.words import hash_words
from p3core.stance import heads
from p3core.stance.calibration import Calibration
from p3core.stance.features import Featurizer, Vocabulary
from p3core.stance.model import Probabilities

_TEXTS_AT_ONCE = 256
_STEPS_A_DEVIATION = 4  # weights are stored as integer steps, which compress to a seventh of the size


@dataclass
class BagStance:
    kind: str  # the name of a function in `heads`
    vocabulary: Vocabulary
    weights: NDArray[np.float32]  # [columns, sums]
    bias: NDArray[np.float32]
    head: dict[str, Any]  # that function's own arguments
    calibration: Calibration = field(default_factory=Calibration)

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        return self.calibration.apply(*self.logits(texts))

    def logits(self, texts: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Before calibration, [texts, sides], and each text's length in words."""
        sums, lengths = np.zeros((len(texts), len(self.bias))) + self.bias, np.zeros(len(texts), np.int64)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            words = [hash_words("\n".join(paragraphs(text))) for text in texts[start : start + _TEXTS_AT_ONCE]]
            lengths[start : start + len(words)] = list(map(len, words))
            starts, columns, values = self.vocabulary.weigh(words)
            for row, (first, last) in enumerate(pairwise(starts), start):
                sums[row] += values[first:last] @ self.weights.take(columns[first:last], axis=0)
        return getattr(heads, self.kind)(sums, lengths, **self.head), lengths

    def save(self, folder: Path) -> None:
        step, featurizer = float(self.weights.std()) / _STEPS_A_DEVIATION or 1.0, self.vocabulary.featurizer
        np.savez_compressed(
            folder / "bag.npz",
            bucket_steps=np.diff(self.vocabulary.buckets, prepend=0).astype(np.uint32),  # small, so they compress
            scales=self.vocabulary.scales.astype(np.float16),
            weight_steps=(self.weights / step).round().astype(np.int16),
            step=np.float32(step),
            bias=self.bias,
        )
        small = {"kind": self.kind, "head": self.head, "names": featurizer.names, "longest_run": featurizer.longest_run}
        (folder / "bag.json").write_text(json.dumps(small))
        self.calibration.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        small = json.loads((folder / "bag.json").read_bytes())
        featurizer = Featurizer(small["names"], small["longest_run"])
        with np.load(folder / "bag.npz") as arrays:
            vocabulary = Vocabulary(featurizer, arrays["bucket_steps"].cumsum(dtype=np.uint32), arrays["scales"])
            weights = np.multiply(arrays["weight_steps"], arrays["step"], order="C")
            return cls(small["kind"], vocabulary, weights, arrays["bias"], small["head"], Calibration.load(folder))
