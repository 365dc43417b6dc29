"""Candidate-and-select, the last step of both summaries and flips."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Gate = Callable[[str], str | None]  # says what is wrong with a candidate, or None
NO_ANSWER = "the model wrote nothing"  # a reason that may pass, so the next run asks again


class Output(NamedTuple):
    """What a method made of one input. Without a text, `reason` says why; with one, why it is a fallback."""

    text: str | None
    reason: str | None = None


def first_fault(candidate: str, gates: Sequence[Gate]) -> str | None:
    return next(filter(None, (gate(candidate) for gate in gates)), None)


def select(candidates: Sequence[str], scores: Sequence[float], gates: Sequence[Gate]) -> Output:
    """The best-scored candidate that passes every gate, else the fault of the one that came closest.

    Gates run in order and only as far as needed, so put the costly ones last.
    """
    closest = (-1, "is empty")
    for index in sorted(range(len(candidates)), key=lambda index: -scores[index]):
        if not candidates[index]:
            continue
        faults = ((passed, fault) for passed, gate in enumerate(gates) if (fault := gate(candidates[index])))
        if (failure := next(faults, None)) is None:
            return Output(candidates[index])
        closest = max(closest, failure, key=lambda each: each[0])
    return Output(None, f"no candidate passed: the closest {closest[1]}")
