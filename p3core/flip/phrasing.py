"""How the teaching data words its flips, as counts. A draft that words things so is seldom clumsy or false."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple, Self

from p3core.flip.lessons import UNFRAMED, Lesson
from p3core.records import OTHER_SIDE

_FILE = "phrasing.json"
_TOKEN = re.compile(r"\w+|[^\w\s'’‘\"“”$^-]")  # no "^" or "$", which stand for a headline's two ends


class Edit(NamedTuple):
    old: list[str]
    new: list[str]
    before: str  # the token that stays in front of it, or "^"
    after: str  # or "$"

    def pairs(self) -> list[str]:
        """Each two neighbours among its new tokens. Its ends show only whether they are the headline's ends."""
        ends = [each if each in "^$" else "_" for each in (self.before, self.after)]
        return [" ".join(pair) for pair in pairwise([ends[0], *self.new, ends[1]])] if self.new else []

    def swaps(self) -> list[str]:
        return [f"{old} > {new}" for old, new in product(self.old, self.new)]


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def edits(headline: str, flip: str) -> list[Edit]:
    old, new = (["^", *tokens(text), "$"] for text in (headline, flip))
    runs = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Edit(old[a:z], new[start:end], old[a - 1], old[z]) for kind, a, z, start, end in runs if kind != "equal"]


class Phrasing:
    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = Counter(counts)

    @classmethod
    def learn(cls, lessons: Iterable[Lesson]) -> Self:
        return cls(Counter(name for lesson in lessons for name in _counted(lesson)))

    def added(self, words: str, side: str | None = None) -> int:
        """How often a token, or two, were added."""
        return sum(self._counts[f"{each} {words}"] for each in ([side] if side else ("left", "center", "right")))

    def lean(self, words: str, side: str) -> float:
        """The log-odds that it was added for this side, and not for the other."""
        return math.log((self.added(words, side) + 1) / (self.added(words, OTHER_SIDE.get(side, side)) + 1))

    def dropped(self, word: str) -> float:
        """The share of the flips that left it out, where their headline had it."""
        return self._counts[f"dropped {word}"] / (self._counts[f"met {word}"] + 2)

    def swapped(self, swap: str) -> int:
        return self._counts[f"swapped {swap}"]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self._counts, sort_keys=True, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))


def _counted(lesson: Lesson) -> Iterator[str]:
    for flip in (each for each in lesson.flips if each.text != UNFRAMED):
        yield from (f"met {word}" for word in tokens(lesson.headline))
        for edit in edits(lesson.headline, flip.text):
            yield from (f"{flip.to_side} {words}" for words in (*edit.new, *edit.pairs()))
            yield from (f"dropped {word}" for word in edit.old)
            yield from (f"swapped {swap}" for swap in edit.swaps())
