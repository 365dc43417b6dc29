"""The one interface of stance models, for articles, summaries and headlines alike."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from p3core.records import SIDES
from p3core.training.cards import Model

Probabilities = NDArray[np.float64]  # [texts, sides]

RATED_BAGS = ("linear", "network", "mixture")
# A card's kind, and its module and class. Only the kind in use is imported.
KINDS = {
    "encoder": ("encoder", "EncoderStance"),
    "distilled": ("small", "SmallStance"),
    "sides": ("bag", "BagStance"),
    "pretrained": ("transformer", "TransformerStance"),
    # Warehouses may hold these, which were trained on outlets' ratings.
    **dict.fromkeys(RATED_BAGS, ("bag", "BagStance")),
    "transformer": ("transformer", "TransformerStance"),
}
SLOW_KINDS = ("encoder", "pretrained", "transformer")  # about one article per second, where others do thousands


class StanceModel(Protocol):
    def probabilities(self, texts: Sequence[str]) -> Probabilities: ...


def load_stance(model: Model) -> StanceModel:
    settings = model.card.settings
    module, name = KINDS[settings["kind"]]
    kind = getattr(import_module(f"p3core.stance.{module}"), name)
    if settings["kind"] == "pretrained":
        return kind.pretrained(settings["name"], settings["labels"])
    return kind(settings["base"], model.folder) if settings["kind"] == "encoder" else kind.load(model.folder)


def checkpoints_of(model: Model) -> list[str]:
    """The pretrained model that `load_stance` needs for it, if any."""
    key = {"pretrained": "name", "encoder": "base"}.get(model.card.settings["kind"])
    return [model.card.settings[key]] if key else []


def is_slow(model: Model) -> bool:
    return model.card.settings["kind"] in SLOW_KINDS


def stances(probabilities: Probabilities) -> list[str]:
    return [SIDES[index] for index in probabilities.argmax(axis=1)]
