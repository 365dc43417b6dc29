"""One reader per format, chosen by a file's first bytes and then by its suffix."""

import re
from collections.abc import Iterator

from p3core.dumps.cells import as_text
from p3core.dumps.columns import Matcher
from p3core.dumps.formats.arrow import read_arrow, read_parquet
from p3core.dumps.formats.delimited import is_delimited, read_delimited
from p3core.dumps.formats.excel import WORKBOOK_SUFFIXES, read_workbook
from p3core.dumps.formats.hugging_face import SavedDataset, read_dataset
from p3core.dumps.formats.json_rows import read_json
from p3core.dumps.formats.parallel import Parallel, read_parallel
from p3core.dumps.formats.web import read_html, read_warc
from p3core.dumps.limits import MAX_FIELD_CHARS
from p3core.dumps.streams import File, Text
from p3core.dumps.table import NothingToRead, Table
from p3core.errors import InputError
from p3core.records import Article, Record

_PROSE = {"", ".txt", ".text", ".md"}
_JSON = {".json", ".jsonl", ".ndjson"}
_HTML = {".html", ".htm", ".xhtml"}
_DELIMITED = {".csv", ".tsv", ".tab"}
_BINARY = {".parquet", ".pq", ".arrow", ".feather", ".warc"}
SUFFIXES = _PROSE | _JSON | _HTML | _DELIMITED | _BINARY | WORKBOOK_SUFFIXES

_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head)\b", re.IGNORECASE)
_JSON_START = re.compile(r'\s*+(?:\[\s*+|.*\n)?\{\s*+"')  # on the second line, if the first is broken
_FOREIGN = {
    b"%PDF-": "a PDF",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
}

Readable = File | SavedDataset | Parallel


def read_file(file: Readable, matcher: Matcher, plain_text: bool) -> Iterator[Table | Record]:
    """Tables where the format has columns, records where it has none."""
    if not isinstance(file, File):
        return read_parallel(file) if isinstance(file, Parallel) else read_dataset(file)
    head, suffix = file.head, file.suffix
    if not head:
        raise NothingToRead(file.origin, "is empty")
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            raise NothingToRead(file.origin, f"is {kind}, which p3 does not read")
    if head.startswith((b"PAR1", b"PARE\x15")) or suffix in (".parquet", ".pq"):
        return read_parquet(file)
    if head.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return read_arrow(file)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file, matcher)
    if head.startswith(b"WARC/"):
        return read_warc(file)
    if suffix in _HTML or _HTML_START.match(head):
        return read_html(file)
    return _read_text(Text(file), suffix, matcher, plain_text)


def _read_text(text: Text, suffix: str, matcher: Matcher, plain_text: bool) -> Iterator[Table | Record]:
    if not text.head.strip():
        raise NothingToRead(text.origin, "is empty")
    if text.head.count("\0") > len(text.head) // 4:
        raise NothingToRead(text.origin, "is binary, or UTF-16 with no byte-order mark. Save it as UTF-8")
    if suffix in _JSON or _JSON_START.match(text.head):
        yield read_json(text, is_lines=suffix in (".jsonl", ".ndjson"))
    elif plain_text and suffix in _PROSE and not is_delimited(text, matcher):
        prose = text.stream.read(MAX_FIELD_CHARS + 1)
        if len(prose) > MAX_FIELD_CHARS:
            raise InputError(f"{text.origin}: has over {MAX_FIELD_CHARS:,} characters, the limit for one text")
        if fault := text.fault_in(prose):
            raise InputError(f"{text.origin}: {fault}")
        yield Article(text.origin, 1, text=as_text(prose))
    else:
        yield read_delimited(text, matcher, prefers_tabs=suffix in (".tsv", ".tab"))
