"""All that a brief shows, as plain rows."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from p3core.text.display import day

Row = dict[str, Any]

MIN_OUTPUT = 10  # a side's articles in a period, for it to be a point of the timeline
WEAK_P = 0.01  # a blindspot with a larger p is shown as one that may be chance
TABLES = ("coverage", "timeline", "outlets", "stories", "blindspots", "framing", "phrases", "people")


@dataclass(frozen=True)
class Brief:
    name: str
    is_topic: bool
    since: dt.date | None
    until: dt.date | None
    facts: Row  # counts of the articles behind it
    verdicts: list[Row]  # how many stories were tested, and how many could not be, by `reason`
    coverage: list[Row]
    timeline: list[Row]
    outlets: list[Row]
    stories: list[Row]
    blindspots: list[Row]
    framing: list[Row]
    phrases: list[Row]
    people: list[Row]

    @property
    def title(self) -> str:
        return self.name if self.is_topic or self.name.startswith(('"', "“")) else f"“{self.name}”"

    @property
    def period(self) -> str:
        first, last = self.since or self.facts["first_date"], self.until or self.facts["last_date"]
        return f"{day(first)} to {day(last)}" if first and last else "undated"

    @property
    def points(self) -> list[Row]:
        """The timeline's rows that rest on enough articles. It is empty if they make no line."""
        rows = [row for row in self.timeline if row["n_output"] >= MIN_OUTPUT]
        return rows if len({row["period"] for row in rows}) > 1 else []

    @property
    def missing_sides(self) -> list[str]:
        """Of left and right, those that have no article at all in the period."""
        return [side for side in ("left", "right") if side not in {row["side"] for row in self.coverage}]
