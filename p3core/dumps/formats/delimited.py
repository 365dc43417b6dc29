"""CSV and TSV, with whichever delimiter the header uses."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from p3core.dumps.columns import Matcher
from p3core.dumps.formats.grid import Line, grid_rows, header_rank
from p3core.dumps.limits import MAX_ROW_CHARS, MAX_TITLE_ROWS
from p3core.dumps.table import Table
from p3core.dumps.text import Text
from p3core.errors import InputError

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)  # Excel obeys this first line and hides it


def read_delimited(text: Text, matcher: Matcher, prefers_tabs: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    lines = text.lines()
    delimiter, header = _header(text, matcher, "\t,;|" if prefers_tabs else ",;\t|")
    if declared := _SEP_LINE.match(text.head):
        delimiter = declared[1]
        next(lines)
    return Table(text.origin, grid_rows(text.origin, _split(text, lines, delimiter, header), matcher))


def is_delimited(text: Text, matcher: Matcher) -> bool:
    """Whether text that might be prose has a header that names two fields."""
    header = _header(text, matcher, ",;\t|")[1]
    return matcher.score(header) >= 2 and matcher.detect(header) is not None


def is_prose(text: Text, matcher: Matcher) -> bool:
    """Whether the only thing like a header is a heading such as "Body", somewhere below the first line."""
    header = _header(text, matcher, ",;\t|")[1]
    return len(header) == 1 and header[0].strip() != text.head.lstrip().splitlines()[0].strip().strip('"')


def _header(text: Text, matcher: Matcher, delimiters: str) -> tuple[str, list[str]]:
    tops: dict[str, list[list[str]]] = {delimiter: [] for delimiter in delimiters}
    for delimiter, top in tops.items():
        with suppress(csv.Error):  # the wrong delimiter can make one huge field
            rows = csv.reader(io.StringIO(text.head, newline=None), delimiter=delimiter, skipinitialspace=True)
            top.extend(islice(rows, MAX_TITLE_ROWS + 2))

    def rank(candidate: tuple[str, list[str]]) -> tuple[int, int, int]:
        """Where no row names a field, the delimiter is the one that makes most rows equally wide."""
        delimiter, cells = candidate
        score, width = header_rank(cells, matcher)
        return score, 0 if score or width < 2 else sum(len(row) == len(cells) for row in tops[delimiter]), width

    # Under a header of one name, a delimiter in the rows is part of their text, so the first delimiter wins ties.
    return max(
        [(delimiters[0], []), *((delimiter, cells) for delimiter in tops for cells in tops[delimiter])], key=rank
    )


def _split(text: Text, lines: Iterator[str], delimiter: str, header: list[str]) -> Iterator[Line]:
    raw: list[str] = []  # the lines of the row being read
    n_chars = 0

    def recorded() -> Iterator[str]:
        nonlocal n_chars
        for line in lines:
            n_chars = len(line) + (n_chars if raw else 0)
            text.check_length(n_chars)
            raw.append(line)
            yield line

    source = recorded()
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    between = f'"{delimiter}"'
    quotes_all = len(header) > 1 and f'"{between.join(header)}"' in text.head
    while True:
        raw.clear()
        try:
            yield next(reader), text.fault_in("".join(raw))
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter == "\t" and all(line.count("\t") == len(header) - 1 for line in raw):
                # Many TSV files have no quoting, and their quotes are part of the text.
                yield from ((line.rstrip("\n").split("\t"), text.fault_in(line)) for line in raw)
            elif "unexpected end" in str(error):
                start = f"the row that starts {raw[0][:40]!r}"
                raise InputError(f"{text.origin}: is truncated, or a quote is never closed, in {start}") from None
            elif quotes_all and raw[0].startswith('"'):
                # Where every field is quoted, a quote that was not doubled is told apart by having no delimiter.
                seen = sum(line.count(between) for line in raw)
                while seen < len(header) - 1 or not raw[-1].rstrip().endswith('"'):
                    if (line := next(source, None)) is None:
                        break
                    seen += line.count(between)
                row = "".join(raw).rstrip()[1:].removesuffix('"')
                yield [cell.replace('""', '"') for cell in row.split(between)], text.fault_in(row)
            else:
                extent = f", and runs over {len(raw)} lines" if len(raw) > 1 else ""
                yield raw[0].split(delimiter)[:1], f"has a quote that is neither doubled nor at a field's end{extent}"
