"""The plain records that every source of news yields: dumps, AllSides pages, feeds and portals."""

import datetime as dt
from dataclasses import dataclass, field

SIDES = ("left", "center", "right")
OTHER_SIDE = {"left": "right", "right": "left"}
RATINGS = ("left", "lean left", "center", "lean right", "right")
UNRATED = "none"  # a source that says "mixed" or "not rated", as opposed to one that says nothing


def side_of(rating: str | None) -> str | None:
    """Left, center or right; None for an outlet that is mixed or unrated."""
    return rating.removeprefix("lean ") if rating in RATINGS else None


@dataclass(frozen=True, slots=True)
class Event:
    """One happening, as a source describes it. `key` is the source's own name for it."""

    key: str
    title: str | None = None
    summary: str | None = None
    topic: str | None = None
    date: dt.date | None = None
    url: str | None = None
    may_train: bool = True  # as for an article, of the summary
    may_input: bool = True


@dataclass(slots=True)
class Article:
    """One article as its source gives it. Outlet and URL are not yet canonical."""

    origin: str  # the file or URL that it came from
    position: int  # its row there, as the user would count it
    headline: str | None = None
    text: str | None = None
    is_excerpt: bool = False
    outlet: str | None = None
    rating: str | None = None  # the source's own label: one of RATINGS, or UNRATED
    url: str | None = None
    date: dt.date | None = None
    authors: str | None = None
    topic: str | None = None
    id: str | int | None = None  # the dump's own id, passed through untouched
    event: Event | None = None
    references: dict[str, str] = field(default_factory=dict)  # reference summaries, by source
    human_stance: str | None = None  # what people made of this one article, as the source spells it. Never a rating
    may_train: bool = True  # False where the site signals ai-train=no
    may_input: bool = True  # False where the site signals ai-input=no
    is_sentence: bool = False  # one sentence of the article at `url`, which other rows share without being its copies


@dataclass(frozen=True, slots=True)
class BareEvent:
    """An event that its source lists without any article."""

    origin: str
    position: int
    event: Event


@dataclass(frozen=True, slots=True)
class OutletRating:
    """One row of a ratings table."""

    origin: str
    position: int
    outlet: str
    rating: str  # one of RATINGS, or UNRATED
    domain: str | None = None


@dataclass(frozen=True, slots=True)
class Annotation:
    """People's label of an article that is in another file."""

    origin: str
    position: int
    human_stance: str | None


@dataclass(frozen=True, slots=True)
class Reject:
    """A row that was left out, and why."""

    origin: str
    position: int
    reason: str
    id: str | int | None = None

    def __str__(self) -> str:
        return f"{self.origin} row {self.position}: {self.reason}"


Record = Article | BareEvent | OutletRating | Annotation | Reject
