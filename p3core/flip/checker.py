"""The taught checker: the chances that a reviewer finds a candidate natural, true, and leaning as asked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from p3core.decoder.tree import Floats
from p3core.flip.clues import Clues

_FILE = "checker.npz"
_STATE_SCALE = 0.08  # beside 1 for a measure. There are thousands of states, and few labels
_PENALTY = 10


class Verdict(NamedTuple):
    natural: float
    facts: float
    leans: float

    @property
    def good(self) -> float:
        return self.natural * self.facts * self.leans


@dataclass
class Checker:
    """A logistic regression for each question. It fits only the language model whose clues it learned from."""

    weights: Floats  # [clues, questions]
    bias: Floats

    def verdicts(self, clues: Sequence[Clues]) -> list[Verdict]:
        if not clues:
            return []
        return [Verdict(*row) for row in (1 / (1 + np.exp(-_matrix(clues) @ self.weights - self.bias))).tolist()]

    @classmethod
    def fit(cls, clues: Sequence[Clues], answers: Sequence[Verdict]) -> Self:
        from sklearn.linear_model import LogisticRegression

        matrix = _matrix(clues)
        means, scales = matrix.mean(axis=0), 1 / (matrix.std(axis=0) + 1e-6)
        scales[len(clues[0].measures) :] *= _STATE_SCALE
        matrix = (matrix - means) * scales
        fitted = [LogisticRegression(C=1 / _PENALTY, max_iter=150).fit(matrix, each) for each in np.array(answers).T]
        weights = np.vstack([each.coef_ for each in fitted]).T * scales[:, None]
        bias = np.hstack([each.intercept_ for each in fitted]) - means @ weights
        return cls(weights.astype(np.float32), bias.astype(np.float32))

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, **asdict(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _FILE) as arrays:
            return cls(**arrays)


def _matrix(clues: Sequence[Clues]) -> Floats:
    return np.array([np.concatenate([each.measures, each.states.ravel()]) for each in clues])
