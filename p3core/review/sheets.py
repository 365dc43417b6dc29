"""Writing the sheets that reviewers fill in, and reading them back."""

import csv
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from p3core.dumps.named import NamedRow, read_named
from p3core.errors import InputError
from p3core.review.questions import FLIPS, QUESTIONS, SUMMARIES, Form, heading, parse_answer
from p3core.text.spreadsheets import write_csv

ITEM_PREFIX = "item-"  # without it, a spreadsheet would turn an id such as 12e34 into a number
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
MAX_CELL = 32_000  # characters, which is about what Excel holds
_FIELDS = {name: name for name in ("item", *FLIPS.shown, *SUMMARIES.shown)} | {
    name: f"{name} {heading(name).replace(' ', '')}" for name in QUESTIONS
}
_PAPERS_QUESTIONS = list(QUESTIONS)[:4]


class Answer(NamedTuple):
    output_id: str | None  # None in the paper's own sheets, whose items are known only by their row
    position: int
    question: str
    answer: str


def shuffled(items: Sequence[Mapping[str, str]], seed: str) -> list[Mapping[str, str]]:
    """Shuffle the items so that their order hides the method. An article's summaries stay together, to save reading."""
    chance, groups = random.Random(seed), dict[str, list[Mapping[str, str]]]()
    for item in chance.sample(sorted(items, key=lambda item: item["item"]), len(items)):
        groups.setdefault(item.get("article", item["item"]), []).append(item)
    return [item for group in groups.values() for item in group]


def write_sheet(file: Path, form: Form, items: Sequence[Mapping[str, str]]) -> None:
    """An item has its `item`, the form's texts, and any answers."""
    names = ["item", *form.shown, *form.questions]
    rows = ([item.get(name, "")[:MAX_CELL] for name in names] for item in items)
    partial = file.with_name(f".{file.name}")
    with partial.open("w", encoding="utf-8-sig", newline="") as stream:  # the BOM tells Excel that it is UTF-8
        write_csv(stream, [[heading(name) if name in QUESTIONS else name for name in names], *rows])
    partial.replace(file)


def read_items(file: Path) -> tuple[Form, list[dict[str, str]]]:
    """Read back the form and the items that `write_sheet` wrote."""
    rows = list(read_named(str(file), _FIELDS, ["item"]))
    form = SUMMARIES if "summary" in rows[0].values else FLIPS
    if wrong := [row for row in rows if row.fault or not row.values.keys() >= {"item", form.shown[0], form.shown[-1]}]:
        raise InputError(f"{file} row {wrong[0].position}: {wrong[0].fault or 'is not from `p3 review export`'}")
    return form, [row.values for row in rows]


def read_sheet(file: Path) -> Iterator[Answer]:
    seen = set()
    for row in _papers_rows(file) or read_named(str(file), _FIELDS, ["item"]):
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
                None if len(cells) == 4 else "does not have 4 answers",
            )
            for number, cells in enumerate(lines, 1)
        ]
    return []
