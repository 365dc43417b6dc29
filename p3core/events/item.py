"""The fields of an article that grouping uses."""

import datetime as dt
from dataclasses import dataclass

WINDOW_DAYS = 2  # two articles are compared only if their dates are at most this far apart
STORY_DAYS = 7  # the same limit for two events, when they are joined into stories
LEAD_CHARS = 1000  # only this much of a text is used, so callers need not load more
HEADLINE_CHARS = 300
PART_ARTICLES = 12_000  # the most that are grouped in one call, which then takes about a minute


@dataclass(frozen=True, slots=True)
class Item:
    """One article. `event_id` is set on those that already have an event."""

    article_id: str
    date: dt.date | None
    headline: str | None
    text: str | None = None
    outlet: str | None = None
    topic: str | None = None
    event_id: str | None = None

    @property
    def day(self) -> int:
        return self.date.toordinal() if self.date else 0

    @property
    def head(self) -> str:
        return " ".join((self.headline or "")[:HEADLINE_CHARS].split())

    @property
    def lead(self) -> str:
        return " ".join((self.text or "")[:LEAD_CHARS].split())

    @property
    def opening(self) -> str:
        """The headline and the start of the text."""
        return ". ".join(filter(None, [self.head, self.lead]))
