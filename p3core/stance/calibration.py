"""Probabilities that mean the same for a headline, a summary and an article."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from p3core.records import SIDES

KNOTS = (10, 70, 300, 1200)  # lengths in words
MIN_TEXTS = 100
_FILE = "calibration.json"


@dataclass
class Calibration:
    """A factor on the logits at each of KNOTS, interpolated between them. It never changes a text's stance."""

    scales: list[float] = field(default_factory=lambda: [1.0] * len(KNOTS))

    @classmethod
    def fit(cls, logits: NDArray[np.floating], words: ArrayLike, sides: ArrayLike) -> Self:
        """From held-out texts: their logits, lengths, and sides as names or as indices in SIDES."""
        from scipy.optimize import minimize

        if len(logits) < MIN_TEXTS:
            return cls()
        truth = [SIDES.index(side) if isinstance(side, str) else side for side in np.asarray(sides).tolist()]

        def loss(log_scales: NDArray[np.float64]) -> float:
            likelihoods = cls(np.exp(log_scales).tolist()).apply(logits, words)[np.arange(len(truth)), truth]
            # The penalty keeps a knot that no text is near, or a perfect fit, from running away.
            return float(-np.log(likelihoods + 1e-12).sum() + np.square(log_scales).sum())

        return cls(np.exp(minimize(loss, np.zeros(len(KNOTS)), method="L-BFGS-B").x).round(4).tolist())

    def apply(self, logits: NDArray[np.floating], words: ArrayLike) -> NDArray[np.float64]:
        scaled = logits * np.interp(np.log1p(np.asarray(words, float)), np.log1p(KNOTS), self.scales)[:, None]
        odds = np.exp(scaled - scaled.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_bytes())) if (folder / _FILE).exists() else cls()
