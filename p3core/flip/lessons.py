"""What the flipper learns from, all of it model-written or model-labelled.

The package holds no outlet's headline. A row has the headline's hash, and "{2:5}" where a flip repeats its words 2
to 4, so only someone who has that headline can use it. A row for an invented headline has the headline itself.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from p3core.text.hashing import number

TEACHING = Path(__file__).parent / "teaching"
UNFRAMED = "NONE"  # the flip of a headline that the two sides would print alike
_COPIED = re.compile(r"\{(\d+):(\d+)\}")


class Flip(NamedTuple):
    to_side: str
    aim: str  # whom or what it sides with, such as "against Trump". Empty for the center, and where it is not known
    text: str


class Lesson(NamedTuple):
    headline: str
    flips: list[Flip]


def key(headline: str) -> int:
    return number(headline.split())


def written_lessons(headlines: Iterable[str], *, is_held_out: bool = False) -> list[Lesson]:
    """The lessons for these headlines, and for the invented ones. Those that are held out compare flippers."""
    flips = defaultdict(list)
    for headline, row in _rows("lessons", headlines):
        if row["is_held_out"] == is_held_out:
            flips[headline].append(Flip(row["to_side"], row["aim"], row["flip"]))
    return [Lesson(*each) for each in flips.items()]


def labelled_drafts(headlines: Iterable[str]) -> list[dict[str, Any]]:
    """The writer's own drafts for these headlines, each with the share of labellers who said yes to each question."""
    return [row | {"headline": headline} for headline, row in _rows("drafts", headlines)]


def blanked(flip: str, headline: str) -> str:
    """A flip as the package stores it."""
    old, new = headline.split(), flip.split()
    runs = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    parts = (f"{{{start}:{end}}}" if kind == "equal" else " ".join(new[a:z]) for kind, start, end, a, z in runs)
    return " ".join(filter(None, parts))


def filled(blanks: str, headline: str) -> str:
    return _COPIED.sub(lambda run: " ".join(headline.split()[int(run[1]) : int(run[2])]), blanks)


def _rows(name: str, headlines: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    known = {key(headline): " ".join(headline.split()) for headline in headlines}
    for row in pq.read_table(TEACHING / f"{name}.parquet").to_pylist():
        if headline := row.get("invented") or known.get(row["source"]):
            yield headline, row | {"flip": filled(row["flip"], headline)}
