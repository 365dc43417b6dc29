"""Chen et al.'s pairs: a folder with left.txt and right.txt, which have one event's two headlines on the same line."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from p3core.dumps.streams import File
from p3core.dumps.table import Row, Table
from p3core.dumps.text import Text
from p3core.errors import InputError
from p3core.records import OTHER_SIDE
from p3core.text.hashing import digest


class Parallel(NamedTuple):
    origin: str  # the folder


def parallel_files(folder: Path) -> dict[str, Path]:
    """By side. Empty unless it has both."""
    found = {file.stem.lower(): file for file in folder.glob("*.[tT][xX][tT]")}
    return {side: found[side] for side in OTHER_SIDE} if found.keys() >= OTHER_SIDE.keys() else {}


def read_parallel(folder: Parallel, encoding: str | None) -> Iterator[Table]:
    yield Table(folder.origin, _rows(parallel_files(Path(folder.origin)), encoding))


def _rows(files: dict[str, Path], encoding: str | None) -> Iterator[Row]:
    for number, pair in enumerate(zip_longest(*(_lines(path, encoding) for path in files.values())), 1):
        headlines = [line[0] if line else "" for line in pair]
        if None in pair and any(headlines):
            raise InputError(f"{files['left']} and {files['right'].name} differ in length, from line {number} on")
        for side, (headline, fault) in zip(files, pair, strict=True) if any(headlines) else ():
            yield Row(number, {"event_id": digest(headlines), "rating": side, "headline": headline}, fault)


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[str, str | None]]:
    with path.open("rb") as stream:
        text = Text(File.of(str(path), path.name, stream, lambda _: None), encoding)
        text.refuse_mixed_encodings()
        yield from ((line.strip(), text.fault_in(line)) for line in text.lines())
        text.report_guess()
