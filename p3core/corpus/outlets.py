"""One name for each publisher, however a source spells it."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from p3core.corpus.urls import domain_of

# Desks that AllSides rates separately from the news desk. Public Opinion and La Opinion are newspapers, not desks.
_DESK = re.compile(
    r"(?<!\bpublic)(?<!\bla)[ :|(–—-]{1,3}(?:(?P<opinion>opinions?(?:/editorial)?|editorials?(?: board)?|op-ed)"
    r"|fact[ -]?check(?:er)?)\)?$",
    re.IGNORECASE,
)
_NEWS_DESK = re.compile(r" ?\((?:online|blog|(?:online |web )?news)\)$| [–—-] (?:online )?news$", re.IGNORECASE)
# The Forward is a newspaper, and Forward a party.
_AFFIXES = re.compile(r"^(?:the (?!forward$)|www\.)|(?:\.com| digital| online(?: news)?)$")
_PLACEHOLDER = re.compile(r"(?:guest|multiple) writers?\b.*|.* major media sources|unknown|n/a|null|none|nan|\W*", re.I)
_DOMAIN = re.compile(r"(?:https?://)?(?:[a-z\d-]+\.)+[a-z]{2,}/?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Outlet:
    name: str
    rating: str | None = None  # one of RATINGS, or UNRATED; None where nobody says
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    rating_source: str | None = None


def outlet_key(name: str) -> str:
    """The key that all spellings of a name share: "The NBC News (Online)" and "NBCNews.com" both give "nbcnews"."""
    publisher, desk = _split_desk(name)
    letters = unicodedata.normalize("NFKD", _AFFIXES.sub("", publisher.casefold()).replace("&", "and"))
    return "".join(filter(str.isalnum, letters)) + desk.casefold()


class Outlets:
    """The packaged outlets, plus `extra` ones.

    An entry for an outlet that is already listed, under any spelling, adds its aliases and domains. If it has a rating
    or feeds, those replace the earlier ones.
    """

    def __init__(self, extra: Iterable[Outlet] = ()) -> None:
        self._outlets: dict[str, Outlet] = {}
        self._name_by_key: dict[str, str] = {}
        self._name_by_spelling: dict[str, str] = {}
        self._name_by_domain = {domain: outlet.name for outlet in _packaged() for domain in outlet.domains}
        for outlet in (*_packaged(), *extra):
            self._add(outlet)
        self._name_by_domain = self._sole_owners() | self._name_by_domain
        self._name_by_spelling.clear()  # an alias or domain added later may have changed an answer

    def __iter__(self) -> Iterator[Outlet]:
        return iter(self._outlets.values())

    def get(self, name: str) -> Outlet | None:
        """The listed outlet with this name, in any spelling."""
        return self._outlets.get(self._canonical(name))

    def resolve(self, name: str | None, url: str | None = None) -> str | None:
        """The canonical name: by spelling, or by the URL's domain where `name` names no publisher."""
        name = (name or "").strip()
        if _PLACEHOLDER.fullmatch(name):
            domain = domain_of(url)
            if domain:
                return self._owner(domain) or self._canonical(domain)
            return self._canonical(name) if " " in name and outlet_key(name) else None
        canonical = self._canonical(name)
        if canonical not in self._outlets and name.islower() and _DOMAIN.fullmatch(name):
            return self._owner(domain_of(url) or "") or canonical
        return canonical

    def _canonical(self, spelling: str) -> str:
        if spelling not in self._name_by_spelling:
            publisher, desk = _split_desk(spelling)
            alias = self._name_by_key.get(outlet_key(spelling)) if desk else None
            self._name_by_spelling[spelling] = alias or self._look_up(publisher) + desk
        return self._name_by_spelling[spelling]

    def _look_up(self, publisher: str) -> str:
        if not (domain := _DOMAIN.fullmatch(publisher) and domain_of(publisher)):
            return self._name_by_key.setdefault(outlet_key(publisher), publisher)
        if owner := self._owner(domain):
            return owner
        tidy = publisher if publisher.lower() == domain else domain
        name = self._name_by_key.setdefault(outlet_key(tidy), tidy)
        namesake = self._outlets.get(name)
        if namesake and namesake.domains and domain not in map(domain_of, (*namesake.domains, *namesake.aliases, name)):
            return domain  # dispatch.com is not The Dispatch, which is at thedispatch.com
        return name

    def _owner(self, domain: str) -> str | None:
        while domain and domain not in self._name_by_domain:
            domain = domain.partition(".")[2]
        return self._name_by_domain.get(domain)

    def _add(self, entry: Outlet) -> None:
        name = self._canonical(entry.name)
        known = self._outlets.get(name, Outlet(name))
        rated = entry if entry.rating else known
        self._outlets[name] = replace(
            known,
            rating=rated.rating,
            rating_source=rated.rating_source,
            aliases=tuple(dict.fromkeys((*known.aliases, *entry.aliases))),
            domains=tuple(dict.fromkeys((*known.domains, *filter(None, map(domain_of, entry.domains))))),
            feeds=tuple(entry.feeds) or known.feeds,
        )
        self._name_by_key.update({outlet_key(alias): name for alias in entry.aliases})

    def _sole_owners(self) -> dict[str, str]:
        """The domains that only one outlet claims. Ratings tables also list columnists under their paper's domain."""
        claims = defaultdict(set)
        for outlet in self:
            for domain in outlet.domains:
                claims[domain].add(_split_desk(outlet.name)[0])
        return {domain: names.pop() for domain, names in claims.items() if len(names) == 1}


def _split_desk(name: str) -> tuple[str, str]:
    """The publisher, and " (Opinion)", " (Fact Check)" or, for the news desk, nothing."""
    name = " ".join(name.split())
    desk = _DESK.search(name)
    if not desk or not desk.start():
        return _NEWS_DESK.sub("", name) or name, ""
    return name[: desk.start()], " (Opinion)" if desk["opinion"] else " (Fact Check)"


@cache
def _packaged() -> tuple[Outlet, ...]:
    tables = tomllib.loads(files(__package__).joinpath("outlets.toml").read_text(encoding="utf-8"))
    for table in tables.values():
        table.update({field: tuple(table.get(field, ())) for field in ("aliases", "domains", "feeds")})
    return tuple(Outlet(name, **table) for name, table in tables.items())
