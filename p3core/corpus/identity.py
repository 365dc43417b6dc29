"""Which article or event a record is. An id is given once; URLs, texts and sources' keys are aliases of it."""

from collections.abc import Iterable, Mapping
from pathlib import PurePath

import xxhash

from p3core.corpus.urls import url_key
from p3core.corpus.words import Words
from p3core.hashing import number
from p3core.records import Article, Event

MIN_DISTINCTIVE_WORDS = 50  # a shorter text can be a paywall notice that many articles share


def url_alias(url: str | None) -> int | None:
    return number("url", key) if url and (key := url_key(url)) else None


def article_aliases(article: Article, outlet: str | None, text: Words) -> list[int]:
    """What the article is known by, most telling first."""
    aliases = [alias] if not article.is_sentence and (alias := url_alias(article.url)) else []
    wording = xxhash.xxh3_64_intdigest(text.tobytes()) if len(text) else (article.text, article.date)
    if len(text) >= MIN_DISTINCTIVE_WORDS and not article.is_excerpt:
        aliases.append(number("text", wording))
    # Two outlets' excerpts of one wire story are alike, and are still two articles.
    return [*aliases, number("excerpt", outlet, _folded(article.headline), wording)]


class Identities:
    """Hands out ids, and remembers the aliases that are new."""

    def __init__(self, aliases: Mapping[int, str], event_ids: Iterable[str]) -> None:
        self.new_aliases: dict[int, str] = {}
        self._aliases = aliases
        self._event_ids = set(event_ids)
        self._events_by_origin: dict[tuple[str, str], str] = {}

    def article_id(self, aliases: list[int]) -> tuple[str, bool]:
        """The article's id, and whether it is new."""
        known = self._find(aliases)
        return self._remember(aliases, known or f"{aliases[0]:016x}"), known is None

    def event_id(self, event: Event, origin: str) -> str:
        """The source's own key, unless another event has it: many dumps number their events from 1."""
        if (origin, event.key) not in self._events_by_origin:
            aliases = _event_aliases(event, origin)
            fresh = f"{event.key}-{aliases[0] >> 32:08x}" if event.key in self._event_ids else event.key
            event_id = self._remember(aliases, self._find(aliases) or fresh)
            self._event_ids.add(event_id)
            self._events_by_origin[origin, event.key] = event_id
        return self._events_by_origin[origin, event.key]

    def knows_event(self, event: Event, origin: str) -> bool:
        return self._find(_event_aliases(event, origin)) is not None

    def _find(self, aliases: list[int]) -> str | None:
        return next(filter(None, (self._aliases.get(alias) or self.new_aliases.get(alias) for alias in aliases)), None)

    def _remember(self, aliases: list[int], target_id: str) -> str:
        for alias in aliases:
            if alias not in self._aliases:
                self.new_aliases.setdefault(alias, target_id)
        return target_id


def _event_aliases(event: Event, origin: str) -> list[int]:
    title = _folded(event.title)
    by_key = number("event", event.key, title or (PurePath(origin).name if event.key.isdigit() else ""))
    return [by_key, number("event on", title, event.date)] if title and event.date else [by_key]


def _folded(title: str | None) -> str:
    return "".join(filter(str.isalnum, (title or "").casefold()))
