"""Settles whether a file writes the day or the month first, from its own dates."""

import logging
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from p3core.dumps.cells import is_null
from p3core.dumps.table import Row
from p3core.errors import InputError
from p3core.text.dates import is_ambiguous, parse_date, shows_day_first

log = logging.getLogger(__name__)
_FIX = "Pass --day-first or --month-first"


def with_date_order(
    origin: str, rows: Iterable[Row], dates_of: Callable[[Row], list[str]], day_first: bool | None
) -> Iterator[tuple[Row, bool | None]]:
    """Each row, in order, with the `day_first` to read it by.

    From the first ambiguous date until one that shows the order, rows wait in a temporary file.
    """
    shown: dict[bool, str] = {}  # an order, and the first date that shows it
    ambiguous = unread = None
    waiting = n_unread = 0
    with tempfile.SpooledTemporaryFile(16_000_000) as spool:
        for row in rows:
            for value in dates_of(row):
                is_either, is_read, order = _reading(value[:100], day_first)
                if is_either:
                    ambiguous = ambiguous or f"row {row.position}: date {value!r}"
                elif not is_read:
                    unread, n_unread = unread or f"{value[:40]!r} in row {row.position}", n_unread + 1
                elif order is not None:
                    shown.setdefault(order, f"{value!r} in row {row.position}")
            if ambiguous and len(shown) == 2:
                raise InputError(
                    f"{origin} {ambiguous} is ambiguous, as the file has both {shown[True]} and {shown[False]}. {_FIX}"
                )
            if ambiguous and not shown:
                pickle.dump(row, spool)
                waiting += 1
                continue
            settled = next(iter(shown), day_first)
            if waiting:
                spool.seek(0)
                yield from ((pickle.load(spool), settled) for _ in range(waiting))
                waiting = 0
            yield row, settled
    if waiting:
        raise InputError(f"{origin} {ambiguous} could be day/month or month/day, and no other date says which. {_FIX}")
    if unread:
        log.warning("%s: %d dates are not valid and were left empty, such as %s", origin, n_unread, unread)


@lru_cache(maxsize=16384)
def _reading(value: str, day_first: bool | None) -> tuple[bool, bool, bool | None]:
    """Whether the date could be either of two days, whether it is a day or a blank, and the order that it shows."""
    is_read = not value.strip() or is_null(value) or parse_date(value, day_first) is not None
    return (is_ambiguous(value), is_read, shows_day_first(value)) if day_first is None else (False, is_read, None)
