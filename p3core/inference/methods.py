"""Methods are named KIND, or KIND:ARGUMENT where the kind can take another model or wrap another method."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from p3core.errors import InputError
from p3core.inference.pretrained import device

ON_A_GPU = 4  # times the batch
BATCH_SECONDS = 20


class Method:
    kind: ClassVar[str]
    takes: ClassVar[str | None] = None  # what its argument is, if it can have one
    is_baseline: ClassVar[bool] = True
    batch_size: int  # about what two cores write in BATCH_SECONDS

    def __init__(self, argument: str = "") -> None:
        self.argument, self.name = argument, f"{self.kind}:{argument}" if argument else self.kind

    @property
    def at_once(self) -> int:
        """The size of a batch on this machine."""
        return self.batch_size * (ON_A_GPU if self.model_id and device() == "cuda" else 1)

    @property
    def model_id(self) -> str | None:
        return None

    def require_model(self) -> None:
        """Raises now, before any slow work, if its model has not been trained."""
        _ = self.model_id

    @property
    def settings(self) -> dict[str, Any]:
        """Everything else that the output depends on."""
        return {}

    @property
    def checkpoints(self) -> list[str]:
        """The pretrained models that it loads, so that a run can fetch them before it starts."""
        return []


M = TypeVar("M", bound=Method)


def look_up(kinds: Mapping[str, type[M]], name: str) -> tuple[type[M], str]:
    """The class of the method with this name, and its argument."""
    kind, _, argument = name.partition(":")
    if kind not in kinds or (argument and not kinds[kind].takes):
        known = (f"{each}[:{method.takes}]" if method.takes else each for each, method in kinds.items())
        raise InputError(f"method {name!r} is not one of {', '.join(known)}")
    return kinds[kind], argument
