"""A trained model as a folder: its weights, a card that describes it, and fingerprints of its training texts."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from p3core.corpus.fingerprints import Fingerprints
from p3core.errors import ModelError

STARTERS = Path(__file__).parents[1] / "starters"


@dataclass
class Card:
    model_id: str
    role: str
    n_train: int
    settings: dict[str, Any]
    figures: dict[str, Any] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        (folder / "card.json").write_text(json.dumps(asdict(self), indent=1) + "\n")


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card

    @classmethod
    def at(cls, folder: Path) -> Self:
        try:
            return cls(folder, Card(**json.loads((folder / "card.json").read_bytes())))
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(f"{folder} is not a p3 model ({error}). Restore it, or run `p3 train`.") from error

    @property
    def model_id(self) -> str:
        return self.card.model_id

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    def fingerprints(self) -> Fingerprints:
        """Empty for someone else's classifier, whose training texts are not known."""
        if self.card.settings.get("kind") == "pretrained":
            return np.zeros(0, np.uint64)
        return np.load(self.folder / "fingerprints.npy")

    def publishers(self) -> list[str]:
        """Those whose articles trained it. Empty where that was not recorded."""
        file = self.folder / "publishers.json"
        return json.loads(file.read_bytes()) if file.exists() else []


def untrained(role: str) -> Model:
    raise ModelError(f"there is no {role} model yet, and none comes with p3. Run `p3 train {role}` on a warehouse.")


def save_fingerprints(folder: Path, fingerprints: Fingerprints) -> None:
    np.save(folder / "fingerprints.npy", fingerprints)


def save_publishers(folder: Path, publishers: Iterable[str]) -> None:
    (folder / "publishers.json").write_text(json.dumps(sorted(publishers)) + "\n")
