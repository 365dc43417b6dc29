"""What every flip method is."""

from collections.abc import Sequence
from typing import NamedTuple

from p3core.errors import InputError
from p3core.flip.tools import Tools
from p3core.inference.methods import Method
from p3core.inference.selection import Output

MAX_HEADLINE_WORDS = 40


class Request(NamedTuple):
    headline: str | None
    from_side: str | None
    to_side: str | None


class Flipper(Method):
    batch_size = 32

    def __init__(self, tools: Tools, argument: str = "") -> None:
        super().__init__(argument)
        self.tools = tools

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

    def write_sentences(self, sentences: list[str], to_side: str) -> list[Output]:
        """For an article's sentences, of which only the slanted ones are to change."""
        raise InputError(f"method {self.name} flips only headlines. For articles, use reframe or prompted")


def _refusal(request: Request) -> str | None:
    if not (request.headline or "").strip():
        return "the row has no headline"
    if len(str(request.headline).split()) > MAX_HEADLINE_WORDS:
        return f"a headline has at most {MAX_HEADLINE_WORDS} words"
    return wrong_sides(request)


def wrong_sides(request: Request) -> str | None:
    if request.to_side is None:
        return f"its side is {request.from_side or 'unknown'}, so it has no other side: give --to"
    return f"it is already from the {request.to_side}" if request.to_side == request.from_side else None
