"""How to cut a backlog of articles into calls of `Grouper.group`, with a commit after each."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from p3core.events.item import WINDOW_DAYS

STRETCH_ARTICLES = 5000


class Stretch(NamedTuple):
    """Load every article dated on one of `days`, and group with `until`."""

    days: set[dt.date]
    until: dt.date


def stretches(
    ungrouped: Mapping[dt.date, int], grouped: Mapping[dt.date, int] | None = None, size: int = STRETCH_ARTICLES
) -> Iterator[Stretch]:
    """Divide the days into stretches, oldest first, given each day's number of ungrouped and grouped articles.

    A stretch ends on the day that brings it to `size` articles. It also includes one window of later days, and two
    windows of earlier days so that stored articles are seen together with the rest of their events. Days that are far
    from every ungrouped article are left out.
    """
    due, stored = sorted(ungrouped), grouped or {}
    days, count = set[dt.date](), 0
    for day in due:
        reached = {_moved(day, by) for by in range(-2 * WINDOW_DAYS, WINDOW_DAYS + 1)} - days
        days |= reached
        count += ungrouped[day] + sum(stored.get(other, 0) for other in reached)
        if count >= size or day == due[-1]:
            yield Stretch(days, day)
            days, count = set(), 0


def _moved(day: dt.date, days: int) -> dt.date:
    return dt.date.fromordinal(min(max(day.toordinal() + days, 1), dt.date.max.toordinal()))
