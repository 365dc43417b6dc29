"""One reader per format, chosen by a file's first bytes and then by its suffix."""

import re
from collections.abc import Iterator

from p3core.dumps.cells import as_text
from p3core.dumps.columns import Matcher
from p3core.dumps.formats.arrow import read_arrow, read_parquet
from p3core.dumps.formats.delimited import is_delimited, is_prose, read_delimited
from p3core.dumps.formats.excel import WORKBOOK_SUFFIXES, read_workbook
from p3core.dumps.formats.factiva import is_factiva_page, read_factiva
from p3core.dumps.formats.foreign import refuse_foreign_bytes, refuse_foreign_page, refuse_foreign_text
from p3core.dumps.formats.hugging_face import SavedDataset, read_dataset
from p3core.dumps.formats.json_rows import read_json
from p3core.dumps.formats.nexis import is_nexis_text, read_nexis_text, read_nexis_word
from p3core.dumps.formats.parallel import Parallel, read_parallel
from p3core.dumps.formats.warc import read_warc
from p3core.dumps.formats.web import read_feed, read_html
from p3core.dumps.limits import MAX_FIELD_CHARS
from p3core.dumps.streams import File
from p3core.dumps.table import NothingToRead, Table
from p3core.dumps.text import Text
from p3core.errors import InputError
from p3core.records import Article, Record

_PROSE = {"", ".txt", ".text", ".md"}
_JSON = {".json", ".jsonl", ".ndjson"}
_HTML = {".html", ".htm", ".xhtml"}
_XML = {".rss", ".atom", ".rdf", ".xml"}
_DELIMITED = {".csv", ".tsv", ".tab"}
_BINARY = {".parquet", ".pq", ".arrow", ".feather", ".warc"}
ZIPPED_SUFFIXES = WORKBOOK_SUFFIXES | {".docx"}  # documents, though their first bytes are those of a zip archive
_REFUSED = {".rtf"}  # newspaper databases hand out archives of these, which are better refused by name than skipped
SUFFIXES = _PROSE | _JSON | _HTML | _XML | _DELIMITED | _BINARY | ZIPPED_SUFFIXES | _REFUSED

# The first element's name, or the doctype's, after any declaration, style sheet and comments.
_ROOT = re.compile(r"(?:\s*+<(?:\?.*?\?|!--.*?--)>)*+\s*+<(?:!doctype\s+)?([\w:]+)[\s>/]", re.IGNORECASE | re.DOTALL)
_FEED_ROOTS = {"rss", "feed", "rdf"}
_JSON_START = re.compile(r'\s*+(?:\[\s*+|.*\n)?\{\s*+"')  # on the second line, if the first is broken

Readable = File | SavedDataset | Parallel


def read_file(file: Readable, matcher: Matcher, plain_text: bool, encoding: str | None) -> Iterator[Table | Record]:
    """Tables where the format has columns, records where it has none."""
    if not isinstance(file, File):
        return read_parallel(file, encoding) if isinstance(file, Parallel) else read_dataset(file)
    head, suffix = file.head, file.suffix
    if not head:
        raise NothingToRead(file.origin, "is empty")
    refuse_foreign_bytes(file)
    if head.startswith((b"PAR1", b"PARE\x15")) or suffix in (".parquet", ".pq"):
        return read_parquet(file)
    if head.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return read_arrow(file)
    if head.startswith(b"PK\3\4") and suffix == ".docx":
        return read_nexis_word(file)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file, matcher)
    if head.startswith(b"WARC/"):
        return read_warc(file)
    return _read_text(file, matcher, plain_text, encoding)


def _read_text(file: File, matcher: Matcher, plain_text: bool, encoding: str | None) -> Iterator[Table | Record]:
    text, suffix = Text(file, encoding), file.suffix
    if not text.head.strip():
        raise NothingToRead(text.origin, "is empty")
    root = match[1].lower().rpartition(":")[2] if (match := _ROOT.match(text.head)) else None
    is_page = suffix in _HTML or root in ("html", "head")
    if root in _FEED_ROOTS:
        yield from read_feed(file, encoding)
    elif is_page and not is_factiva_page(text):
        refuse_foreign_page(text)
        yield from read_html(file, encoding)
    elif root and not is_page and (not plain_text or suffix not in _PROSE or "<?xml" in text.head[:100]):
        raise NothingToRead(text.origin, f"is XML that starts with <{root}>. Of XML, p3 reads only RSS and Atom feeds")
    else:
        text.refuse_mixed_encodings()  # feeds and pages are decoded by their own readers
        yield read_factiva(text) if is_page else _table_or_prose(text, suffix, matcher, plain_text)
        text.report_guess()


def _table_or_prose(text: Text, suffix: str, matcher: Matcher, plain_text: bool) -> Table | Article:
    if text.head.count("\0") > len(text.head) // 4:
        raise NothingToRead(text.origin, "is binary, in no format that p3 reads")
    if suffix in _JSON or _JSON_START.match(text.head):
        return read_json(text, matcher, is_lines=suffix in (".jsonl", ".ndjson"))
    if suffix not in _DELIMITED and not is_delimited(text, matcher):
        if is_nexis_text(text):
            return read_nexis_text(text)
        refuse_foreign_text(text)
        if plain_text and suffix in _PROSE:
            prose = text.whole(MAX_FIELD_CHARS, "one text")
            if fault := text.fault_in(prose):
                raise InputError(f"{text.origin}: {fault}")
            return Article(text.origin, 1, text=as_text(prose))
        if is_prose(text, matcher):
            raise NothingToRead(text.origin, "is plain text with no header, and neither a table nor a Nexis export")
    return read_delimited(text, matcher, prefers_tabs=suffix in (".tsv", ".tab"))
