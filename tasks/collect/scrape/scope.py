"""The sources, days and outlets that a scrape is limited to."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum, auto

from p3core.corpus.outlets import Outlets
from p3core.errors import InputError
from p3core.records import Article


class Sources(StrEnum):
    ALL = auto()
    ALL_AND_EXCERPTS = auto()  # also the full texts of the excerpts that came from dumps
    FEEDS = auto()
    STORED_PAGES = auto()  # they are parsed again, and nothing is fetched


@dataclass(frozen=True)
class Scope:
    since: dt.date | None = None
    until: dt.date | None = None
    outlets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is after --until {self.until}")

    @property
    def days_in_words(self) -> str:
        return (f" since {self.since}" if self.since else "") + (f" until {self.until}" if self.until else "")

    def has_day(self, day: dt.date | None) -> bool:
        """An unknown day is in scope: leaving it out would lose news."""
        return day is None or (self.since or day) <= day <= (self.until or day)

    def has_outlet(self, outlet: str | None, known: Outlets) -> bool:
        return not self.outlets or outlet in map(known.resolve, self.outlets)

    def has(self, card: Article, known: Outlets) -> bool:
        return self.has_day(card.date) and self.has_outlet(known.resolve(card.outlet, card.url), known)
