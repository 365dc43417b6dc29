"""What a flipper and its checker learn from. The package holds no outlet's headline, only a hash of each."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import groupby, permutations
from typing import NamedTuple

import pyarrow.parquet as pq

from p3core import facts
from p3core.entailment import Entailment
from p3core.flip.checker import Verdict
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.page import UNFRAMED, prompt
from p3core.flip.wording import TEACHING
from p3core.hashing import number
from p3core.records import OTHER_SIDE, SIDES

MIN_ENTAILMENT = 0.5  # of a real pair's headlines, by each other
_COPIED = re.compile(r"\{(\d+):(\d+)\}")


class Example(NamedTuple):
    headline: str
    to_side: str
    flip: str

    @property
    def prompt(self) -> str:
        return prompt(self.headline, self.to_side)


class Labelled(NamedTuple):
    headline: str
    to_side: str
    answers: dict[str, Verdict]  # by candidate


def key(headline: str) -> int:
    return number(facts.words(headline))


def framed_examples(headlines: Iterable[str]) -> Iterator[Example]:
    """The model-written framings of these headlines. For any other, its neutral wording stands in."""
    known = {key(headline): headline for headline in headlines}
    for row in pq.read_table(TEACHING / "framings.parquet").to_pylist():
        if headline := known.get(row["source"], row["center"]):
            flips = {side: row[side] if row["is_framed"] else UNFRAMED for side in SIDES}
            yield from (Example(headline, side, flip) for side, flip in flips.items() if flip not in (None, headline))


def held_out_examples() -> list[Example]:
    """Model-written framings of invented headlines, which compare flippers and teach none."""
    rows = (line.split("\t") for line in (TEACHING / "validation.tsv").read_text("utf-8").splitlines()[1:])
    return [Example(*row) for row in rows]


def examples_from_pair(left: str, right: str, lexicon: Lexicon, entailment: Entailment) -> list[Example]:
    """Each direction that passes the gates. Most real pairs report different facts, and would teach inventing."""
    sides = dict(zip(OTHER_SIDE, (left, right), strict=True))
    found = [Example(sides[source], to, sides[to]) for source, to in permutations(sides)]
    passed = [each for each in found if not Gates(each.headline, lexicon).fault(each.flip)]
    return passed if passed and entailment.sameness(left, right) >= MIN_ENTAILMENT else []


def labelled_candidates(headlines: Iterable[str]) -> Iterator[Labelled]:
    """The model-labelled candidates for these headlines, and for the package's invented ones."""
    known = {number(headline.split()): headline for headline in headlines}
    rows = pq.read_table(TEACHING / "candidates.parquet").to_pylist()
    for (source, written, side), some in groupby(rows, lambda row: (row["source"], row["written"], row["to_side"])):
        if headline := written or known.get(source):
            answers = {filled(row["flip"], headline): Verdict(*(row[name] for name in Verdict._fields)) for row in some}
            yield Labelled(headline, side, answers)


def blanked(flip: str, headline: str) -> str:
    """With "{2:5}" for each run of the headline's own words, as the package stores a candidate."""
    old, new = headline.split(), flip.split()
    runs = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    parts = (f"{{{start}:{end}}}" if kind == "equal" else " ".join(new[a:z]) for kind, start, end, a, z in runs)
    return " ".join(filter(None, parts))


def filled(blanks: str, headline: str) -> str:
    return _COPIED.sub(lambda run: " ".join(headline.split()[int(run[1]) : int(run[2])]), blanks)
