"""Which words carry a frame and which carry the facts, counted in the package's model-written framings."""

import math
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from p3core import facts
from p3core.records import OTHER_SIDE, SIDES

TEACHING = Path(__file__).parent / "teaching"
MAX_LEAN = 3.0  # of one word
_ENOUGH_LEAN = 4.5  # of an edit
_LOADED = 1.5  # a word that leans more is a side's own, and to drop it is a move away from that side
_STEM_LETTERS = 5
_SMALL = re.compile(
    "the|and|for|with|from|that|this|his|her|its|their|are|was|were|has|have|had|over|into|after|about|who|will|but"
    "|than|they|been|..?"
)


def stems(text: str) -> list[str]:
    """Of the words that say something."""
    return [word.removesuffix("s")[:_STEM_LETTERS] for word in facts.words(text) if not _SMALL.fullmatch(word)]


class Edit(NamedTuple):
    """The stems that a candidate keeps of its headline, drops and adds."""

    kept: set[str]
    dropped: set[str]
    added: set[str]

    @classmethod
    def of(cls, headline: str, flip: str) -> "Edit":
        before, after = set(stems(headline)), set(stems(flip))
        return cls(before & after, before - after, after - before)


class Wording:
    def __init__(self) -> None:
        self.added = {side: Counter[str]() for side in SIDES}  # to a wording of another side
        self.seen, self.dropped = Counter[str](), Counter[str]()
        for row in pq.read_table(TEACHING / "framings.parquet", columns=list(SIDES)).to_pylist():
            if all(row.values()):
                found = {side: set(stems(text)) for side, text in row.items()}
                for side, own in found.items():
                    others = [found[other] for other in SIDES if other != side]
                    self.added[side].update(own - (set.union(*others) if side == "center" else found["center"]))
                    self.seen.update(own)
                    self.dropped.update(own - set.union(*others))

    def lean(self, stem: str, side: str) -> float:
        """The log-odds that this side brings the word in, against the other side. For the center, against both."""
        against = [OTHER_SIDE[side]] if side in OTHER_SIDE else list(OTHER_SIDE)
        return math.log((self.added[side][stem] + 1) / (sum(self.added[each][stem] for each in against) + 1))

    def p_fact(self, stem: str) -> float:
        """That the word is part of the story that all three sides tell, and not one editor's choice."""
        return 1 - (self.dropped[stem] + 0.2) / (self.seen[stem] + 2)

    def shift(self, edit: Edit, side: str) -> float:
        """How far the words that it adds and drops move a headline toward the side."""
        added = sum(max(min(self.lean(stem, side), MAX_LEAN), -MAX_LEAN) for stem in edit.added)
        return added + sum(max(-self.lean(stem, side) - _LOADED, 0) for stem in edit.dropped)

    def merit(self, edit: Edit, side: str) -> float:
        """A first guess, in log-odds, at whether an edit changes the frame and not the facts."""
        lost, new = (sum(map(self.p_fact, stems)) for stems in (edit.dropped, edit.added))
        return 1.3 * min(self.shift(edit, side), _ENOUGH_LEAN) - 2.5 * lost - 2 * new


@cache
def wording() -> Wording:
    return Wording()
