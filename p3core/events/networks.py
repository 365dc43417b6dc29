"""The small networks that estimate whether two articles cover one event. scripts/build_grouper.py fits them."""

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
    """The packaged networks: the one that scores pairs, and then one for each round of revision."""
    return [Network(*map(np.array, weights)) for weights in json.loads(WEIGHTS.read_text())]
