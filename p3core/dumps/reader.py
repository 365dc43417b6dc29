"""The entry point for reading dumps: it turns a location into records."""

from collections.abc import Callable, Iterator, Mapping

from p3core.dumps.columns import Matcher
from p3core.dumps.files import find_files
from p3core.dumps.formats import Readable, read_file
from p3core.dumps.streams import naming_damage
from p3core.dumps.table import NothingToRead, Table
from p3core.dumps.tables import Detected, read_table
from p3core.dumps.text import check_encoding
from p3core.errors import InputError
from p3core.records import Annotation, Record, Reject


def read_dump(
    location: str,
    columns: Mapping[str, str] | None = None,
    *,
    on_layout: Callable[[Detected], None] | None = None,
    on_unused: Callable[[list[str]], None] | None = None,
    plain_text: bool = False,
    day_first: bool | None = None,
    encoding: str | None = None,
    annotations: bool = False,
) -> Iterator[Record]:
    """Streams one record per row of a file, folder, archive, "hf:NAME" or "-" (standard input), in file order.

    `columns` maps fields to the columns that hold them. `on_layout` is called once for each distinct way in which
    files are read, and `on_unused` once at the end, with the columns that no field was read from. With `plain_text`,
    a file of prose is one article. `day_first` says how to read 01/02/2024, and `encoding` how to read text files.
    Files of people's labels are passed over, unless `annotations` asks for them.

    A bad row is a Reject, and so is an empty or unusable file among usable ones. Anything else that is wrong raises
    InputError, which may come after some records: store nothing for good until the iterator ends.
    """
    check_encoding(encoding)
    matcher = Matcher(columns or {})
    is_used: dict[str, bool] = {}
    seen: set[tuple[object, ...]] = set()

    def announce(detected: Detected) -> None:
        if on_layout and (key := (detected.layout, *detected.columns.items())) not in seen:
            seen.add(key)
            on_layout(detected)

    def read(file: Readable) -> Iterator[Record | NothingToRead]:
        with naming_damage(file.origin):
            try:
                for part in read_file(file, matcher, plain_text, encoding):
                    if not isinstance(part, Table):
                        yield part
                        continue
                    try:
                        yield from read_table(part, matcher, day_first, announce, is_used)
                    except NothingToRead as unusable:  # one sheet or split; the others are still read
                        yield unusable
            except NothingToRead as unusable:
                yield unusable

    found = False
    pending: list[NothingToRead] = []  # these become rejects if anything else is usable, and otherwise the error
    for file in find_files(location):
        for item in read(file):
            if isinstance(item, Annotation) and not annotations:
                continue
            if isinstance(item, NothingToRead):
                pending.append(item.with_traceback(None))
            else:
                found = True
            if found and pending:
                yield from (Reject(unusable.origin, 1, unusable.cause) for unusable in pending)
                pending.clear()
            if not isinstance(item, NothingToRead):
                yield item
    if not found:
        raise InputError(str(pending[0]) if pending else f"{location}: holds no file of articles or ratings")
    if on_unused:
        on_unused(_unused(is_used))


def _unused(is_used: Mapping[str, bool]) -> list[str]:
    """The unused columns. An object with no used part is listed once, instead of once per part."""
    in_use = {column.partition(".")[0] for column, used in is_used.items() if used}
    parts: dict[str, list[str]] = {}
    for column, used in is_used.items():
        parent, is_nested, _ = column.partition(".")
        if not used and (is_nested or column not in in_use):
            parts.setdefault(column if parent in in_use else parent, []).append(column)
    return [columns[0] if len(columns) == 1 else f"{parent}.*" for parent, columns in parts.items()]
