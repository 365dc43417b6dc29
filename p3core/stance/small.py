"""The small stance model, for archives: a linear model on words and word pairs, distilled from the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from p3core.stance.bag import BagStance
from p3core.stance.slant import SlantModel


@dataclass
class SmallStance(SlantModel):
    bag: BagStance

    def outputs(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.bag.logits(texts)[0]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(BagStance.load(folder))
