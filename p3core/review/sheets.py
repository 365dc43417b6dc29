"""Writing the sheets that reviewers fill in, and reading them back."""

import csv
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from p3core.dumps.named import NamedRow, read_named
from p3core.errors import InputError
from p3core.review.questions import NOT_SURE, QUESTIONS, parse_answer
from p3core.spreadsheets import write_csv

ITEM_PREFIX = "item-"  # without it, a spreadsheet would turn an id such as 12e34 into a number
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_HEADINGS = {name: f"{name} {q.text} ({' / '.join((*q.answers, NOT_SURE))})" for name, q in QUESTIONS.items()}
_FIELDS = {"item": "item"} | {name: f"{name} {heading.replace(' ', '')}" for name, heading in _HEADINGS.items()}
_PAPERS_QUESTIONS = list(QUESTIONS)[:4]


class Answer(NamedTuple):
    output_id: str | None  # None in the paper's own sheets, whose items are known only by their row
    position: int
    question: str
    answer: str


def write_sheet(file: Path, items: Mapping[str, Sequence[str]]) -> None:
    """`items` gives each output's two headlines. No method or side shows, and each sheet has its own order."""
    rows = [[ITEM_PREFIX + output_id, *items[output_id], *[""] * len(QUESTIONS)] for output_id in sorted(items)]
    random.Random(file.stem).shuffle(rows)
    with file.open("x", encoding="utf-8-sig", newline="") as stream:  # the mark tells Excel that it is UTF-8
        write_csv(stream, [["item", "headline_1", "headline_2", *_HEADINGS.values()], *rows])


def read_sheet(file: Path) -> Iterator[Answer]:
    seen = set()
    for row in _papers_rows(file) or read_named(str(file), _FIELDS, ["item", "Q3", "Q4"]):
        item = row.values.get("item", "").lower().removeprefix(ITEM_PREFIX) if row.origin else None
        try:
            if row.fault or item == "" or (item and item in seen):
                raise ValueError(row.fault or ("repeats its item" if item else "has no item"))
            seen.add(item)
            given = (name for name in QUESTIONS if name in row.values)
            yield from (Answer(item, row.position, name, parse_answer(name, row.values[name])) for name in given)
        except ValueError as error:
            raise InputError(f"{file} row {row.position}: {error}") from None


def _papers_rows(file: Path) -> list[NamedRow]:
    """Chen et al.'s sheets have no header and no items: only the answers to Q1 to Q4."""
    with suppress(ValueError, csv.Error, IndexError), file.open(encoding="utf-8-sig", newline="") as stream:
        lines = [cells for cells in csv.reader(stream) if any(cells)]
        parse_answer("Q1", lines[0][0])
        return [
            NamedRow(
                "",
                number,
                dict(zip(_PAPERS_QUESTIONS, cells, strict=False)),
                None if len(cells) == 4 else "has not 4 answers",
            )
            for number, cells in enumerate(lines, 1)
        ]
    return []
