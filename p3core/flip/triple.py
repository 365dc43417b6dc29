"""The package's model-written triples: a left, a center and a right wording of one headline.

A .tsv file gives the three whole. A .txt file gives one headline, with {left|center|right} where they differ.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from p3core.records import SIDES

FOLDER = Path(__file__).parent / "triples"
_CHOICE = re.compile(r"\{(?P<left>[^|]+)\|(?P<center>[^|]+)\|(?P<right>[^}]+)\}")


class Triple(NamedTuple):
    headlines: dict[str, str]  # by side
    is_local: bool  # whether they differ only in a phrase or three, as `reframe`'s edits do


def triples() -> Iterator[Triple]:
    for file in sorted(FOLDER.glob("*.tsv")):
        for line in file.read_text("utf-8").splitlines()[1:]:
            yield Triple(dict(zip(SIDES, line.split("\t")[1:], strict=True)), False)
    for file in sorted(FOLDER.glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            yield Triple({side: _CHOICE.sub(rf"\g<{side}>", line) for side in SIDES}, True)


def unframed_headlines() -> list[str]:
    return FOLDER.with_name("unframed.txt").read_text("utf-8").splitlines()
