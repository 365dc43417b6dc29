"""The events as the page's script reads them: one JSON array, which stays small enough to send by mail."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from markupsafe import Markup

from p3core.text.diff import word_diff
from p3core.text.display import is_web_address

MAX_BYTES = 16_000_000  # as an attachment, that is under the 25 MB that mail services take
_WITHOUT_SCRIPT = 50  # events that are also written as plain HTML, for viewers that run no script


class Article(msgspec.Struct, omit_defaults=True):
    side: str
    outlet: str
    headline: str
    url: str | None = None
    stance: str | None = None
    percent: int | None = None  # the probability of that stance
    slant: float | None = None
    no_stance_reason: str | None = None
    caveats: tuple[str, ...] = ()  # about the reading
    sentence: str | None = None  # the one that differs most from the other side's
    summary: str | None = None
    summary_method: str | None = None
    flipped_to: str | None = None
    flip: tuple[tuple[str, bool], ...] = ()  # runs of words, each with whether it is new


class Event(msgspec.Struct, omit_defaults=True):
    id: str
    title: str
    articles: list[Article]
    date: dt.date | None = None
    topic: str | None = None
    missed_by: str | None = None  # the side whose blindspot its story is

    @property
    def has_several_sides(self) -> bool:
        return len({article.side for article in self.articles} - {"unrated"}) > 1


class Packed(NamedTuple):
    json: Markup
    n: int
    first: list[Event]
    last: Event | None


def event_of(rows: Sequence[Mapping[str, Any]]) -> Event:
    """From an event's rows of `event_sides`."""
    first, articles = rows[0], list(map(_article, rows))
    return Event(
        id=first["event_id"],
        title=first["event_title"] or articles[0].headline,
        articles=articles,
        date=first["event_date"],
        topic=first["topic"],
        missed_by=first["missed_by"],
    )


def _article(row: Mapping[str, Any]) -> Article:
    headline, stance = row["headline"] or "No headline", row["stance"]
    caveats = {"excerpt": row["is_excerpt"], "small model": row["is_small"], "trained on": row["is_trained_on"]}
    changes = word_diff(headline, row["flipped"]) if row["flipped"] else ()
    return Article(
        side=row["side"] or "unrated",
        outlet=row["outlet"] or "Unknown outlet",
        headline=headline,
        url=row["url"] if is_web_address(row["url"]) else None,
        stance=stance,
        percent=round(100 * row[f"p_{stance}"]) if stance else None,
        slant=None if row["slant"] is None else round(row["slant"], 1),
        no_stance_reason=row["no_stance_reason"],
        caveats=tuple(name for name, applies in caveats.items() if applies and stance),
        sentence=row["telling_sentence"],
        summary=row["summary"],
        summary_method=row["summary_method"],
        flipped_to=row["flipped_to"],
        flip=tuple((new, new != old) for old, new in changes if new),
    )


def pack(events: Iterable[Event], max_bytes: float) -> Packed:
    """As many of the events as fit, in their order. Without a `<`, no text can end the script element it is in."""
    parts: list[bytes] = []
    first: list[Event] = []
    event = None
    for event in events:
        parts.append(msgspec.json.encode(event).replace(b"<", rb"\u003c"))
        if len(first) < _WITHOUT_SCRIPT:
            first.append(event)
        if (max_bytes := max_bytes - len(parts[-1])) <= 0:
            break
    return Packed(Markup(f"[{b','.join(parts).decode()}]"), len(parts), first, event)
