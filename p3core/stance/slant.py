"""Turns the outputs of a model trained on slant labels into a slant, a side and whether the text is political."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.inference.softmax import softmax
from p3core.records import SIDES
from p3core.stance.rubric import LABELS, SLANTS

Array = NDArray[np.float64]

N_OUTPUTS = len(LABELS) + len(SIDES)  # one softmax over the labels, and one over the side of the text's outlet
SIDE_OF_SLANT = np.sign(SLANTS) + 1
# Both were chosen on validation articles. A higher SIDE_WEIGHT ranks articles better by their outlets' ratings, but
# gives more of them the opposite side. EVEN_LOG_ODDS, a bonus for slant 0, offsets that.
SIDE_WEIGHT, EVEN_LOG_ODDS = 0.3, 0.3


class Slants(NamedTuple):
    slant: Array  # [texts], from -3 to 3
    probabilities: Array  # [texts, sides], if the text is political
    p_political: Array  # [texts]


class SlantModel(ABC):
    @abstractmethod
    def outputs(self, texts: Sequence[str]) -> Array:
        """Logits [texts, N_OUTPUTS]."""

    def shares(self, texts: Sequence[str]) -> Array:
        """The outputs as probabilities, which is how another model learns from them."""
        return np.hstack([softmax(part) for part in np.split(self.outputs(texts), [len(LABELS)], axis=1)])

    def slants(self, texts: Sequence[str]) -> Slants:
        return slants_of(self.outputs(texts))

    def probabilities(self, texts: Sequence[str]) -> Array:
        return self.slants(texts).probabilities


def slants_of(outputs: Array) -> Slants:
    labels, sides = np.split(outputs, [len(LABELS)], axis=1)
    tilt = SIDE_WEIGHT * sides[:, SIDE_OF_SLANT] + EVEN_LOG_ODDS * np.equal(SLANTS, 0)
    shares = softmax(labels[:, : len(SLANTS)] + tilt)
    return Slants(shares @ SLANTS, shares @ np.eye(len(SIDES))[SIDE_OF_SLANT], 1 - softmax(labels)[:, -1])
