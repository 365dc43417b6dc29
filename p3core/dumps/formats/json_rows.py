"""JSON Lines, and JSON that is an array of rows, one row, or an object that wraps its rows."""

import json
import re
from collections.abc import Iterator
from typing import Any

from p3core.dumps.columns import Matcher
from p3core.dumps.formats.json_wrappers import error_in, rows_in
from p3core.dumps.limits import MAX_ROW_CHARS
from p3core.dumps.table import Row, Table
from p3core.dumps.text import Text
from p3core.errors import InputError

_DECODER = json.JSONDecoder(strict=False)  # unlike faster parsers it takes NaN, which Python and pandas write
_SPACE = re.compile(r"\s*")
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LEADING_ID = re.compile(r'\s*\{\s*"(?:id|ID)"\s*:\s*("[\w .:/-]{1,200}"|\d{1,18}(?=\s*,))')
_CHUNK = 1 << 20


def read_json(text: Text, matcher: Matcher, is_lines: bool) -> Table:
    top = [line.rstrip() for line in text.head.lstrip().split("\n", 2)[:2]]
    if top[0] in ("{", "[") or re.match(r"\[\s*[{\]]", top[0]):
        is_lines = False
    elif len(top) == 2 and top[1].startswith("{") and not top[0].endswith("["):
        is_lines = True
    return Table(text.origin, (_lines if is_lines else _values)(text, matcher))


def _lines(text: Text, matcher: Matcher) -> Iterator[Row]:
    for position, line in enumerate(text.lines(), 1):
        if not (line := line.strip().lstrip("\ufeff").removesuffix(",")):
            continue
        try:
            yield from _rows(text, matcher, position, _DECODER.decode(line), line)
        except (ValueError, RecursionError) as error:
            cells = {"id": json.loads(match[1])} if (match := _LEADING_ID.match(line)) else {}
            yield Row(position, cells, f"is not valid JSON: {_cause(error)}")


def _values(text: Text, matcher: Matcher) -> Iterator[Row]:
    """The elements of a top-level array, or top-level values, holding little more than one at a time."""
    buffer, at, position, n_lines = "", 0, 0, 1
    in_array = at_end = False
    while True:
        at = (_GAP if position else _SPACE).match(buffer, at).end()  # type: ignore[union-attr]
        if at < len(buffer) and buffer[at] == ("]" if in_array else "["):
            in_array, at = not in_array, at + 1
            continue
        if at == len(buffer) and at_end:
            if in_array:
                raise InputError(f"{text.origin}: is truncated: its JSON array ends after row {position} with no ']'")
            return
        try:
            value, end = _DECODER.raw_decode(buffer, at)
        except (ValueError, RecursionError) as error:
            is_syntax = isinstance(error, json.JSONDecodeError)
            if at_end or not is_syntax or len(buffer) - at > MAX_ROW_CHARS:
                line = n_lines + buffer.count("\n", 0, getattr(error, "pos", at))
                fault = "is corrupt or truncated"
                if is_syntax and not at_end:
                    fault = f"is corrupt, or has one value of over {MAX_ROW_CHARS:,} characters, which is the limit"
                raise InputError(f"{text.origin}: {fault}: not valid JSON at line {line}: {_cause(error)}") from None
            more = text.read(max(_CHUNK, len(buffer) - at))  # doubling keeps the retries linear
            n_lines += buffer.count("\n", 0, at)
            buffer, at, at_end = buffer[at:] + more, 0, not more
            continue
        for row in _rows(text, matcher, 0, value, buffer[at:end]):
            position += 1
            yield Row(position, row.cells, row.fault)
        at = end


def _rows(text: Text, matcher: Matcher, position: int, value: Any, source: str) -> Iterator[Row]:
    fault = text.fault_in(source)
    if not fault and _SURROGATE_ESCAPE.search(source):  # half a pair is valid JSON but not valid text
        mended = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        value = json.loads(mended)
    for member in rows_in(value, matcher):
        if isinstance(member, dict):
            cause = (fault and text.fault_in(json.dumps(member, ensure_ascii=False))) or error_in(member, matcher)
            yield Row(position, {} if cause else member, cause)
        else:
            yield Row(position, {}, "is not a JSON object")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
