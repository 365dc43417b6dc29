"""Nexis exports: Nexis Uni's Word files, the same saved as text, and the text files of the older LexisNexis."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from p3core.dumps.formats.exports import export_row
from p3core.dumps.formats.foreign import FACTIVA_ADVICE, is_factiva_text
from p3core.dumps.limits import MAX_ROW_CHARS, MAX_WORD_BYTES
from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import NothingToRead, Row, Table
from p3core.dumps.text import Text
from p3core.errors import InputError

_START = re.compile(r"^[^\S\n]*+(?:FOCUS - )?\d+ of \d+ DOCUMENTS?[^\S\n]*$", re.MULTILINE)  # of an older document
_END = "End of Document"  # of one from Nexis Uni
_END_LINE = re.compile(r"^[^\S\n]*+End[^\S\n]of[^\S\n]Document[^\S\n]*$", re.MULTILINE)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = re.compile(rf"(?:\w+day,? )?((?:\d\d? )?(?:{_MONTH}|Spring|Summer|Fall|Autumn|Winter)(?: \d\d?)?,? \d{{4}})\b")
# Only known labels count, since the paragraphs of a transcript start with its speakers' names in the same way.
_ABOVE = "byline|section|length|dateline|highlight|source|anchors|guests|reporters|show|series|type|name|distribution"
_BELOW = "load-date|language|graphic|publication-type|document-type|journal-code|url|correction|correction-date|subject"
_FIELD = re.compile(rf"({_ABOVE}|{_BELOW}): ?(.*)", re.IGNORECASE)
_LAST_FIELDS = re.compile(rf"(?:{_BELOW.upper()}):|Copyright \d{{4}} .*All Rights Reserved$")
_LAST_PARTS = re.compile(r"(?:Graphic|Classification|Notes|Correction)$|Load-Date:")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FIRST_PARAGRAPHS = 10_000  # of a Word file, which hold at least one whole article after the table of contents


def is_nexis_text(text: Text) -> bool:
    head = text.head.replace("\r", "\n")
    return bool(_START.search(head) or (_END_LINE.search(head) and "Body" in map(str.strip, head.splitlines())))


def read_nexis_text(text: Text) -> Table:
    lines = (" ".join(line.split()) for line in text.lines())
    if _START.search(text.head.replace("\r", "\n")):
        rows = _older_rows(text.origin, lines)
    else:
        rows = _uni_rows(text.origin, filter(None, lines))
    return Table(text.origin, (Row(r.position, r.cells, r.fault or text.fault_in(_all_of(r))) for r in rows))


def read_nexis_word(file: File) -> Iterator[Table]:
    paragraphs = _word_paragraphs(file)
    first = list(islice(paragraphs, _FIRST_PARAGRAPHS))
    if _END not in first:
        if is_factiva_text("\n".join(first)):
            raise NothingToRead(file.origin, f"is a Factiva export in Word, which p3 does not read. {FACTIVA_ADVICE}")
        cause = f"is a Word document, and p3 reads only those from Nexis Uni, whose articles end in {_END!r}"
        raise NothingToRead(file.origin, cause)
    yield Table(file.origin, _uni_rows(file.origin, chain(first, paragraphs)))


def _word_paragraphs(file: File) -> Iterator[str]:
    from lxml import etree

    with file.seekable() as packed, naming_damage(file.origin, SyntaxError, KeyError), zipfile.ZipFile(packed) as word:
        if word.getinfo("word/document.xml").file_size > MAX_WORD_BYTES:
            raise InputError(f"{file.origin}: unpacks to over {MAX_WORD_BYTES // 10**6} MB, the limit of a Word file")
        for _, paragraph in etree.iterparse(word.open("word/document.xml"), tag=f"{_WORD}p", resolve_entities=False):
            runs = paragraph.iter(*(_WORD + tag for tag in ("t", "br", "tab", "noBreakHyphen")))
            pieces = (run.text or ("-" if run.tag.endswith("Hyphen") else " ") for run in runs)
            if words := "".join(pieces).split():
                yield " ".join(words)
            paragraph.clear()


def _uni_rows(origin: str, paragraphs: Iterable[str]) -> Iterator[Row]:
    position, n_chars = 1, 0
    document: list[str] = []
    for paragraph in paragraphs:
        if paragraph == _END:
            yield _uni_row(position, document)
            position, document, n_chars = position + 1, [], 0
        else:
            document.append(paragraph)
            n_chars = _within_limit(origin, n_chars + len(paragraph))
    if any(map(_DATE.match, document)) or "Body" in document:
        yield Row(position, {}, f"is cut off: the Nexis export ends before this article's {_END!r}")


def _uni_row(position: int, document: list[str]) -> Row:
    """A headline, the source, the date and labelled fields, then "Body". The first comes after a table of contents."""
    at_body = document.index("Body") if "Body" in document else len(document)
    at_date = next((at for at in reversed(range(1, at_body)) if _DATE.match(document[at])), None)
    if at_date is None:
        return Row(position, {}, "has no date under its headline and source, as an English Nexis export has")
    rest = document[at_body + 1 :]
    body = rest[: next((at for at, part in enumerate(rest) if _LAST_PARTS.match(part)), len(rest))]
    headline, source = ["", *document[:at_date]][-2:]
    return _row(position, headline, source, document[at_date], body, [*document[at_date:at_body], *rest[len(body) :]])


def _older_rows(origin: str, lines: Iterable[str]) -> Iterator[Row]:
    position, n_chars = 0, 0
    document: list[str] = []
    for line in lines:
        if _START.match(line):
            if position:  # what comes before the first is the cover page
                yield _older_row(position, document)
            position, document, n_chars = position + 1, [], 0
        else:
            document.append(line)
            n_chars = _within_limit(origin, n_chars + len(line))
    yield _older_row(position, document)


def _older_row(position: int, lines: list[str]) -> Row:
    """The source, the date, a headline, labelled fields, the body and more fields, all wrapped at 80 characters."""
    blocks = [list(block) for is_filled, block in groupby(lines, bool) if is_filled]
    parts = [" ".join(block) for block in blocks]
    at_fields = next((at for at, part in enumerate(parts) if _is_older_field(part)), None)
    at_date = next((at for at, part in enumerate(parts[:at_fields]) if at and _DATE.match(part)), None)
    if at_fields is None or at_date is None:
        return Row(position, {}, "lacks the date or the fields, such as LENGTH, that an English Nexis export has")
    start = next((at for at in range(at_fields, len(parts)) if not _is_older_field(parts[at])), len(parts))
    end = next((at for at in range(start, len(parts)) if _LAST_FIELDS.match(parts[at])), len(parts))
    headline, fields = " ".join(parts[at_date + 1 : at_fields]), [*parts[at_fields:start], *parts[end:]]
    return _row(position, headline, blocks[at_date - 1][0], parts[at_date], parts[start:end], fields)


def _is_older_field(paragraph: str) -> bool:
    return bool((field := _FIELD.match(paragraph)) and field[1].isupper())


def _row(position: int, headline: str, source: str, dated: str, body: list[str], others: list[str]) -> Row:
    fields = {field[1].lower(): field[2] for field in map(_FIELD.match, others) if field}
    date = _DATE.match(dated)
    if "section" in fields:
        fields["section"] = re.sub(r";? ?Pg\. .*", "", fields["section"])
    cells = fields | {"headline": headline, "outlet": source, "date": date and date[1]}
    return export_row(position, cells, body, cells.pop("length", None) or "", None)


def _all_of(row: Row) -> str:
    return "".join(map(str, row.cells.values()))


def _within_limit(origin: str, n_chars: int) -> int:
    if n_chars > MAX_ROW_CHARS:
        raise InputError(f"{origin}: has an article of over {MAX_ROW_CHARS:,} characters, which is the limit")
    return n_chars
