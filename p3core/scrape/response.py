"""What came of fetching a URL."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from p3core.records import Article, Event

NOT_MODIFIED = 304

Outcome = Literal[
    "ok",
    "http_error",
    "refused",  # 401, 403 or 451
    "rate_limited",  # 429, or a Retry-After too long to wait for
    "robots",  # robots.txt forbids it, or its server fails
    "private_address",
    "bad_url",
    "too_large",
    "too_many_redirects",
    "timeout",
    "network_error",
]


class Version(NamedTuple):
    """A page's HTTP validators, which let the server answer 304 if the page has not changed."""

    etag: str | None = None
    last_modified: str | None = None

    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


@dataclass(frozen=True, slots=True)
class Response:
    url: str  # exactly as it was asked for
    final_url: str  # after redirects
    outcome: Outcome
    status: int | None = None  # None where `final_url` gave no answer, or was not asked
    detail: str = ""
    content: bytes = b""
    content_type: str = ""  # the whole header, charset included
    may_train: bool = True  # False where the site signals ai-train=no
    may_input: bool = True  # False where the site signals ai-input=no
    should_retry: bool = False  # whether the failure may be temporary
    version: Version = Version()  # noqa: RUF009

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    def marked(self, article: Article) -> Article:
        """An article read from this page, with the site's signals on it and on its event."""
        event = article.event and self.marked_event(article.event)
        return replace(article, event=event, may_train=self.may_train, may_input=self.may_input)

    def marked_event(self, event: Event) -> Event:
        return replace(event, may_train=self.may_train, may_input=self.may_input)


class FetchError(Exception):
    """Ends a fetch. The fetcher turns it into a Response, so callers never see it."""

    def __init__(self, outcome: Outcome, detail: str, status: int | None = None, should_retry: bool = False) -> None:
        super().__init__(detail)
        self.outcome: Outcome = outcome
        self.status = status
        self.should_retry = should_retry or outcome in ("rate_limited", "timeout", "network_error")
