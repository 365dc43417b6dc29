"""How to cut a backlog of articles into calls of `Grouper.group`, with a commit after each."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from p3core.events.item import WINDOW_DAYS

STRETCH_ARTICLES = 5000


class Stretch(NamedTuple):
    """Load every article dated `start` to `end`, both included, and group with `until`."""

    start: dt.date
    until: dt.date
    end: dt.date


def stretches(ungrouped: Mapping[dt.date, int], size: int = STRETCH_ARTICLES) -> Iterator[Stretch]:
    """Stretches of whole days, oldest first, from the number of ungrouped articles on each day.

    Each ends on the day that brings it to `size` articles, and looks a window ahead. It reaches two windows back,
    so that the stored articles that a new one meets are seen with the rest of their events.
    """
    days = sorted(ungrouped)
    first, count = 0, 0
    for last, day in enumerate(days):
        count += ungrouped[day]
        if count >= size or day == days[-1]:
            yield Stretch(_moved(days[first], -2 * WINDOW_DAYS), day, _moved(day, WINDOW_DAYS))
            first, count = last + 1, 0


def _moved(day: dt.date, days: int) -> dt.date:
    return dt.date.fromordinal(min(max(day.toordinal() + days, 1), dt.date.max.toordinal()))
