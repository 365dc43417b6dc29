"""Stance, summaries and flips of lists of strings, by the package's starter models. It needs no warehouse.

Each function returns one dict for each text, in order, with the keys of its command's `--json`. Models load on first
use and stay. Only `p3core` is imported, so a notebook's own `tasks` or `flows` is in nobody's way.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from numbers import Real
from typing import TYPE_CHECKING, Literal

from p3 import answers
from p3.answers import Answer
from p3core.errors import InputError
from p3core.inference import defaults
from p3core.records import SIDES
from p3core.sequences import in_batches
from p3core.stance.reading import StanceReader
from p3core.training.cards import STARTERS, Model

if TYPE_CHECKING:
    from p3core.flip.method import Flipper
    from p3core.summarize.method import Summarizer

Side = Literal["left", "center", "right"]


def stance(texts: Iterable[str | None], *, explain: bool = False, small: bool = False) -> list[Answer]:
    """Each text's `stance` and `slant` with their probabilities, or None and a `reason`.

    With `explain`, also the `sentences` and `phrases` that carry the slant. The `small` model is for archives.
    """
    return answers.stance_answers(_starter("small" if small else "stance"), _strings(texts), explain)


def summarize(
    texts: Iterable[str | None], *, method: str = "guided", words: int | None = None, support: bool = False
) -> list[Answer]:
    """Each text's `summary`, and both stances by the guide. With `support`, the sources of its `sentences`."""
    if words is not None and words not in defaults.SUMMARY_WORDS:
        raise InputError(
            f"a summary has {defaults.SUMMARY_WORDS[0]} to {defaults.SUMMARY_WORDS[-1]} words, not {words}"
        )
    chosen = _summarizer(method, words)
    batches = in_batches(_strings(texts), chosen.at_once)
    return [row for batch in batches for row in answers.summary_answers(chosen, batch, support)]


def flip(texts: Iterable[str | None], to: Side, *, method: str = "reframe", article: bool = False) -> list[Answer]:
    """Each headline `flipped`, or None and a `reason`. With `article`, whole texts and their `changes`."""
    from p3core.flip.method import Request

    if (side := str(to).lower()) not in SIDES:
        raise InputError(f"to is {to!r}, not {', '.join(SIDES)}")
    chosen = _flipper(method)
    if article:
        return [answers.article_answer(chosen, text, Request(None, None, side)) for text in _strings(texts)]
    return answers.flip_answers(chosen, [Request(headline, None, side) for headline in _strings(texts)])


def _strings(texts: Iterable[str | None]) -> list[str]:
    """A missing value (None, NaN, or pandas' NA or NaT) is an empty text, and a broken character is left out."""
    if isinstance(texts, str | bytes):
        raise TypeError("give a list of texts, such as [text]")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # iterating would give the names of its columns
        raise TypeError(f'give one column of texts, such as table["text"], not a whole {type(texts).__name__}')
    found = ["" if _is_missing(text) else text for text in texts]
    if wrong := [text for text in found if not isinstance(text, str)]:
        raise TypeError(f"a text must be a string, not {type(wrong[0]).__name__}")
    return [str(text).encode(errors="ignore").decode() for text in found]


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")  # without importing pandas


@cache
def _starter(role: str) -> StanceReader:
    return StanceReader(Model.at(STARTERS / role))


@lru_cache(2)
def _summarizer(name: str, words: int | None) -> "Summarizer":
    from p3core.summarize import Tools, summarizer

    return summarizer(name, Tools(_starter("guide").model, "guide", words=words))


@lru_cache(2)
def _flipper(name: str) -> "Flipper":
    from p3core.flip import Tools, flipper

    return flipper(name, Tools(Model.at(STARTERS / "flipper")))
