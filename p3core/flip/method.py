"""What every flip method is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from p3core.cards import Model
from p3core.selection import Output

OTHER_SIDE = {"left": "right", "right": "left"}
MAX_HEADLINE_WORDS = 40


class Request(NamedTuple):
    headline: str | None
    from_side: str | None
    to_side: str | None


@dataclass
class Tools:
    """What methods may use. No stance model is among them: on a headline, one is little better than a coin."""

    flipper: Model
    entailment: str


class Flipper:
    name: ClassVar[str]
    is_baseline: ClassVar[bool] = True
    batch_size: ClassVar[int] = 16

    def __init__(self, tools: Tools) -> None:
        self.tools = tools

    @property
    def model_id(self) -> str | None:
        return None

    @property
    def settings(self) -> dict[str, Any]:
        """Everything else that the output depends on."""
        return {}

    def __call__(self, requests: Sequence[Request]) -> list[Output]:
        outputs = {index: Output(None, why) for index, request in enumerate(requests) if (why := _refusal(request))}
        rest = {
            index: (" ".join(str(request.headline).split()), str(request.to_side))
            for index, request in enumerate(requests)
            if index not in outputs
        }
        if rest:
            outputs |= zip(rest, self.write(list(rest.values())), strict=True)
        return [outputs[index] for index in range(len(requests))]

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        """An output for each headline and the side to flip it to."""
        raise NotImplementedError


def _refusal(request: Request) -> str | None:
    if not request.headline:
        return "the row has no headline"
    if len(request.headline.split()) > MAX_HEADLINE_WORDS:
        return f"a headline has at most {MAX_HEADLINE_WORDS} words"
    if request.to_side is None:
        return f"the headline's side is {request.from_side or 'unknown'}, so it has no other side: give --to"
    if request.to_side == request.from_side:
        return f"the headline is already from the {request.to_side}"
    return None
