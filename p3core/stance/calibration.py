"""Probabilities that mean the same for a headline, a summary and an article."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from p3core.records import SIDES
from p3core.stance.examples import Example, segments

KNOTS = (10, 70, 300, 1200)  # lengths in words
MIN_TEXTS = 100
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
        moved = logits * scales + offsets
        odds = np.exp(moved - moved.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_bytes())) if (folder / _FILE).exists() else cls()


def calibrate(
    read: Callable[[list[str]], tuple[NDArray[np.float64], NDArray[np.int64]]], held_out: Sequence[Example]
) -> Calibration:
    """`read` gives texts' logits and lengths. The sides weigh the same, so a corpus's mix of them sways no stance."""
    from scipy.optimize import minimize

    texts = [each for found in segments(held_out).values() for each in found]
    if len(texts) < MIN_TEXTS or len({each.side for each in texts}) < len(SIDES):
        return Calibration()
    (logits, words), truth = read([each.text for each in texts]), np.array([SIDES.index(each.side) for each in texts])
    weights = len(truth) / (len(SIDES) * np.bincount(truth)[truth])

    def calibration(values: NDArray[np.float64]) -> Calibration:
        log_scales, offsets = values[: len(KNOTS)], values[len(KNOTS) :].reshape(len(KNOTS), -1)
        return Calibration(np.exp(log_scales).tolist(), offsets.tolist())

    def loss(values: NDArray[np.float64]) -> float:
        likelihoods = calibration(values).apply(logits, words)[np.arange(len(truth)), truth]
        # The penalty keeps a knot that no text is near, or a perfect fit, from running away.
        return float(-weights @ np.log(likelihoods + 1e-12) + np.square(values).sum())

    return calibration(minimize(loss, np.zeros(len(KNOTS) * (1 + len(SIDES))), method="L-BFGS-B").x.round(3))
