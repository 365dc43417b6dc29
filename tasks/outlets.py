"""The outlets that a warehouse knows, and the rows that keep its `outlets` table up to date."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePath

from p3core.corpus.outlets import Outlet, Outlets
from p3core.corpus.urls import domain_of
from p3core.ratings import parse_rating
from p3core.records import Article, OutletRating, side_of
from tasks.settings import Settings
from warehouse.store import Row, Warehouse


def known_outlets(warehouse: Warehouse, settings: Settings, unstored: Iterable[Outlet] = ()) -> Outlets:
    """The packaged outlets, under those that the warehouse has met, under those of p3.toml."""
    stored = warehouse.rows("SELECT outlet, tier, domain FROM stored_outlets ORDER BY commit_order")
    # A domain seen in a dump may be an aggregator's, so only a ratings table's domain names an outlet.
    met = [Outlet(r["outlet"], domains=(r["domain"],) if r["domain"] and r["tier"] == "table" else ()) for r in stored]
    return Outlets([*met, *unstored, *_configured(settings)])


def side_finder(warehouse: Warehouse, settings: Settings) -> Callable[[Article], str | None]:
    """Gives the side of an article that is not stored yet, as `articles` would."""
    outlets = known_outlets(warehouse, settings)
    ratings = {outlet.name: outlet.rating for outlet in outlets}
    ratings |= {row["outlet"]: row["rating"] for row in warehouse.rows("FROM outlets WHERE rating IS NOT NULL")}
    ratings |= {outlets.resolve(entry.name) or "": entry.rating for entry in _configured(settings) if entry.rating}
    return lambda article: side_of(article.rating or ratings.get(outlets.resolve(article.outlet, article.url) or ""))


class OutletLedger:
    """Names the outlet of each record, and collects what the records say about outlets."""

    def __init__(self, warehouse: Warehouse, settings: Settings) -> None:
        self._warehouse, self._settings = warehouse, settings
        self._outlets = known_outlets(warehouse, settings)
        self._labels: dict[str, Counter[str | None]] = defaultdict(Counter)
        self._domains: dict[str, str | None] = {}
        self._from_tables: dict[str, Row] = {}
        self._has_new_domains = False

    def name_outlet(self, article: Article) -> str | None:
        if self._has_new_domains:
            rated = [Outlet(name, domains=(r["domain"],)) for name, r in self._from_tables.items() if r["domain"]]
            self._outlets = known_outlets(self._warehouse, self._settings, [*map(Outlet, self._labels), *rated])
            self._has_new_domains = False
        outlet = self._outlets.resolve(article.outlet, article.url)
        if outlet:
            self._labels[outlet][article.rating] += 1
            if not self._domains.get(outlet):
                self._domains[outlet] = domain_of(article.url)
        return outlet

    def add_rating(self, rated: OutletRating) -> None:
        if outlet := self._outlets.resolve(rated.outlet):
            source = PurePath(rated.origin).name
            self._has_new_domains |= bool(rated.domain)
            self._from_tables.setdefault(outlet, _row(outlet, "table", rated.rating, domain_of(rated.domain), source))

    def rows(self) -> list[Row]:
        stored = {(row["outlet"], row["tier"]): row for row in self._warehouse.rows("FROM stored_outlets")}
        rows = list(self._from_tables.values())
        for outlet, labels in self._labels.items():
            rating = next((label for label, _ in labels.most_common() if label), None)
            before = stored.get((outlet, "dump"))
            if not before or (rating and not before["rating"]):
                rows.append(_row(outlet, "dump", rating, self._domains[outlet], "its articles' labels"))
        in_use = {outlet for outlet, _ in stored} | {row["outlet"] for row in rows}
        rows += [_listed(outlet, outlet.name, "package") for outlet in Outlets() if outlet.name in in_use]
        # An outlet that has left p3.toml loses the rating that it had there.
        configured = {name: _row(name, "settings", None, None, None) for name, tier in stored if tier == "settings"}
        for entry in _configured(self._settings):
            name = self._outlets.resolve(entry.name) or entry.name
            configured[name] = _listed(entry, name, "settings")
        return [*rows, *configured.values()]


def _configured(settings: Settings) -> list[Outlet]:
    return [
        Outlet(name, parse_rating(entry.rating or ""), entry.aliases, entry.domains, rating_source="p3.toml")
        for name, entry in settings.outlets.items()
    ]


def _listed(outlet: Outlet, name: str, tier: str) -> Row:
    return _row(name, tier, outlet.rating, next(iter(outlet.domains), None), outlet.rating_source)


def _row(outlet: str, tier: str, rating: str | None, domain: str | None, source: str | None) -> Row:
    return {"outlet": outlet, "tier": tier, "rating": rating, "domain": domain, "rating_source": rating and source}
