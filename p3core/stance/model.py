"""The one interface of stance models, for articles, summaries and headlines alike."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from p3core.cards import Model
from p3core.records import SIDES

Probabilities = NDArray[np.float64]  # [texts, sides]

# A card's kind, and its module and class. Only the kind in use is imported.
KINDS = {
    "linear": ("bag", "BagStance"),
    "mixture": ("bag", "BagStance"),
    "network": ("bag", "BagStance"),
    "transformer": ("transformer", "TransformerStance"),
    "pretrained": ("transformer", "TransformerStance"),
}


class StanceModel(Protocol):
    def probabilities(self, texts: Sequence[str]) -> Probabilities: ...


def load_stance(model: Model) -> StanceModel:
    settings = model.card.settings
    module, name = KINDS[settings["kind"]]
    kind = getattr(import_module(f"p3core.stance.{module}"), name)
    if settings["kind"] == "pretrained":
        return kind.pretrained(settings["name"], settings["labels"])
    return kind.load(model.folder)


def stances(probabilities: Probabilities) -> list[str]:
    return [SIDES[index] for index in probabilities.argmax(axis=1)]


def stance_rows(model: StanceModel, texts: Sequence[str]) -> list[dict[str, Any]]:
    probabilities = model.probabilities(texts)
    return [
        {"stance": stance} | {f"p_{side}": p for side, p in zip(SIDES, row, strict=True)}
        for stance, row in zip(stances(probabilities), probabilities.tolist(), strict=True)
    ]
