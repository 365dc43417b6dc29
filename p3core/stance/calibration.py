"""Turns a model's logits into probabilities. For models trained on ratings, that depends on the text's length."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from p3core.inference.softmax import softmax
from p3core.records import SIDES

KNOTS = (10, 70, 300, 1200)  # lengths in words
_FILE = "calibration.json"


@dataclass
class Calibration:
    """A factor on the logits and an offset for each side, at each of KNOTS and interpolated between them."""

    scales: list[float] = field(default_factory=lambda: [1.0] * len(KNOTS))
    offsets: list[list[float]] = field(default_factory=lambda: [[0.0] * len(SIDES) for _ in KNOTS])

    def at(self, words: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The factors [texts, 1] and offsets [texts, sides] for texts of these lengths."""
        lengths = np.log1p(np.asarray(words, float))
        columns = np.column_stack([self.scales, self.offsets]).T
        found = np.stack([np.interp(lengths, np.log1p(KNOTS), column) for column in columns], axis=1)
        return found[:, :1], found[:, 1:]

    def apply(self, logits: NDArray[np.floating], words: ArrayLike) -> NDArray[np.float64]:
        scales, offsets = self.at(words)
        return softmax(logits * scales + offsets)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_bytes())) if (folder / _FILE).exists() else cls()
