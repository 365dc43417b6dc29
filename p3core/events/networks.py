"""The small networks that give a pair of articles its chance of being one event. `fit.py` writes their weights."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

WEIGHTS = Path(__file__).with_name("pairs.json")


class Network(NamedTuple):
    """One hidden layer."""

    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    output: np.ndarray  # (units,)
    output_bias: np.ndarray

    def chance(self, features: np.ndarray) -> np.ndarray:
        """The probability, for each row of features, that the pair is of one event."""
        return expit(np.maximum(features @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias)


@cache
def shipped() -> list[Network]:
    """The network that reads pairs, then one for each round of revision."""
    return [Network(*map(np.array, weights)) for weights in json.loads(WEIGHTS.read_text())]
