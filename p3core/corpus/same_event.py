"""When the events that two files name are one event. docs/corpus.md states the rule in words."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

from p3core.corpus.identity import folded
from p3core.records import Event
from p3core.text.hashing import number

DAYS_WITH_TITLE, DAYS_WITHOUT_TITLE = 60, 7  # an id reused after more days than this is a different event
_UNIQUE_KEY = re.compile(r"(?i)https?://|[\da-f]{8}-[\da-f]{4}-|(?=[\da-f]{0,15}[a-f])[\da-f]{16}")
_SUFFIX = re.compile(r"-[\da-f]{8}$")


@dataclass
class Named:
    """An event as one file describes it."""

    event: Event
    origin: str
    members: set[str] = field(default_factory=set)

    def aliases(self) -> dict[int, int | None]:
        """The keys that find this event in other files, each with how many days apart they may be. None is no limit."""
        key, title, date = self.event.key, folded(self.event.title), self.event.date
        if title and date:
            return {number("event", key, title): DAYS_WITH_TITLE, number("event on", title, date): 0}
        if title:
            return {number("event", key, title): DAYS_WITH_TITLE}
        if _UNIQUE_KEY.search(key):
            return {number("event", key, ""): None}
        return {number("event in", key, self.origin): DAYS_WITHOUT_TITLE}

    def sibling_key(self) -> tuple[str, PurePath] | None:
        """The key that finds this event in other files of its folder. Numeric ids get none: many files count from 1."""
        is_local = not self.event.title and not self.event.key.isdigit()
        return (self.event.key, PurePath(self.origin).parent) if is_local else None

    def is_within(self, days: int | None, date: dt.date | None) -> bool:
        if days is None or not (date and self.event.date):
            return days is None or bool(self.event.title)
        return abs((self.event.date - date).days) <= days

    def has_id(self, event_id: str) -> bool:
        return self.event.key in (event_id, _SUFFIX.sub("", event_id))

    def new_ids(self) -> Iterable[str]:
        """The source's own id, and then others in case it is taken."""
        yield self.event.key
        seed = number("event", self.event.key, folded(self.event.title), min(self.members, default=self.event.date))
        while True:
            yield f"{self.event.key}-{seed >> 32:08x}"
            seed = number(seed)
