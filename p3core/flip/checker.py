"""The taught checker: the chances that a reviewer finds a draft natural, true to the facts, and leaning as asked."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from p3core.flip.clues import Clues

_FILE = "checker.json"
_WORD_SCALE = 1.0  # beside a measure's standard deviation
_PENALTY = 40
_MIN_USES = 3


class Verdict(NamedTuple):
    natural: float
    facts: float  # and the same event
    leans: float

    @property
    def good(self) -> float:
        return self.natural * self.facts * self.leans


class Checker(NamedTuple):
    """A logistic regression for each question."""

    weights: dict[str, list[float]]  # by clue, one for each question
    means: dict[str, float]  # of the clues that are measures
    bias: list[float]

    def verdict(self, clues: Clues) -> Verdict:
        terms = (np.multiply(self.weights[n], v - self.means.get(n, 0)) for n, v in clues.items() if n in self.weights)
        return Verdict(*(1 / (1 + math.exp(-each)) for each in sum(terms, np.array(self.bias))))

    @classmethod
    def fit(cls, clues: Sequence[Clues], answers: Sequence[Verdict]) -> Self:
        """Each answer is the share of the labellers who said yes."""
        from scipy.sparse import csr_array, vstack
        from sklearn.linear_model import LogisticRegression

        names = sorted(name for name, uses in Counter(n for each in clues for n in each).items() if uses >= _MIN_USES)
        measures = {name: [each[name] for each in clues if name in each] for name in names if not name.startswith("+")}
        means = {name: float(np.mean(values)) for name, values in measures.items()}
        scales = np.array([1 / (np.std(measures[name]) or 1) if name in means else _WORD_SCALE for name in names])
        rows = csr_array([[each[n] - means.get(n, 0) if n in each else 0 for n in names] for each in clues] * scales)
        twice, said = vstack([rows, rows]), np.repeat([True, False], len(clues))
        fitted = [
            LogisticRegression(C=1 / _PENALTY, max_iter=500).fit(twice, said, np.r_[yes, 1 - yes])
            for yes in np.array(answers).T
        ]
        weights = (np.vstack([each.coef_ for each in fitted]) * scales).T.round(4).tolist()
        return cls(dict(zip(names, weights, strict=True)), means, [float(each.intercept_[0]) for each in fitted])

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self._asdict()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_bytes()))
