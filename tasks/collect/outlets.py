"""The outlets that a warehouse knows, and the rows that keep its `outlets` table up to date."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath

from p3core.corpus.outlets import Outlet, Outlets
from p3core.corpus.ratings import parse_rating
from p3core.corpus.urls import domain_of
from p3core.records import Article, OutletRating, side_of
from tasks.common.settings import Settings
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

_OWN_LABELS = """
    SELECT outlet, rating, label, count(*) AS n FROM stored_articles JOIN stored_outlets USING (outlet)
    WHERE tier = 'settings' AND label <> rating GROUP BY ALL ORDER BY ALL"""


def known_outlets(warehouse: Warehouse, settings: Settings, unstored: Iterable[Outlet] = ()) -> Outlets:
    """All known outlets. p3.toml overrides the warehouse's, and those override the packaged list."""
    stored = warehouse.rows("SELECT outlet, tier, domain FROM stored_outlets ORDER BY commit_order")
    # A domain seen in a dump may be an aggregator's, so only a ratings table's domain names an outlet.
    met = [Outlet(r["outlet"], domains=(r["domain"],) if r["domain"] and r["tier"] == "table" else ()) for r in stored]
    return Outlets([*met, *unstored, *_configured(settings)])


def side_finder(warehouse: Warehouse, settings: Settings) -> Callable[[Article], str | None]:
    """A function that gives the side of an article that is not stored yet, by the same rule as the view `articles`."""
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
        self._stored = {(row["outlet"], row["tier"]): row for row in warehouse.rows("FROM stored_outlets")}
        self._from_tables: dict[str, Row] = {}
        self._rated_in: dict[str, str] = {}  # the table that last rated each outlet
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

    def current_name(self, outlet: str | None) -> str | None:
        """What a stored outlet is called now that p3.toml or a ratings table may have made it an alias."""
        return outlet and (self._outlets.resolve(outlet) or outlet)

    def add_rating(self, rated: OutletRating) -> tuple[str, str]:
        """Add a row of a ratings table, and return its outcome and any reason. Within a table, the first row wins."""
        if not (outlet := self._outlets.resolve(rated.outlet)):
            return "rejected", f"{rated.outlet[:60]!r} is not the name of an outlet"
        row = _row(outlet, "table", rated.rating, domain_of(rated.domain), PurePath(rated.origin).name)
        before = self._from_tables.get(outlet) or self._stored.get((outlet, "table"))
        if before and self._rated_in.get(outlet) == rated.origin:
            if before["rating"] == rated.rating:
                return "merged", ""
            return "conflicts", f"rates {outlet} as {rated.rating}, and an earlier row's {before['rating']} stands"
        row["domain"] = row["domain"] or (before and before["domain"])
        self._has_new_domains |= bool(rated.domain)
        self._from_tables[outlet], self._rated_in[outlet] = row, rated.origin
        if not before:
            return "stored", ""
        return "merged" if all(before[name] == row[name] for name in ("rating", "domain")) else "updated", ""

    def rows(self, relabelled: Mapping[str, str | None]) -> list[Row]:
        """`relabelled` gives the commonest label of each outlet whose articles' labels were corrected."""
        stored, rows = self._stored, list(self._from_tables.values())
        for outlet in self._labels.keys() | relabelled.keys():
            rating = relabelled.get(outlet) or next(
                (each for each, _ in self._labels[outlet].most_common() if each), None
            )
            before = stored.get((outlet, "dump"))
            if not before or (rating and (outlet in relabelled or not before["rating"])):
                domain = (before and before["domain"]) or self._domains.get(outlet)
                rows.append(_row(outlet, "dump", rating, domain, "its articles' labels"))
        in_use = {outlet for outlet, _ in stored} | {row["outlet"] for row in rows}
        rows += [_listed(outlet, outlet.name, "package") for outlet in Outlets() if outlet.name in in_use]
        # An outlet that has left p3.toml loses the rating that it had there.
        configured = {name: _row(name, "settings", None, None, None) for name, tier in stored if tier == "settings"}
        entries = {self.current_name(entry.name) or entry.name: entry for entry in _configured(self._settings)}
        for name in in_use | entries.keys() if entries else ():  # articles may be stored under what is now an alias
            if entry := entries.get(self.current_name(name) or name):
                configured[name] = _listed(entry, name, "settings")
        return [*rows, *configured.values()]


def apply_ratings(run: Run, settings: Settings) -> None:
    """Bring the ratings of p3.toml into the warehouse, whether or not the run reads any news."""
    if rows := OutletLedger(run.warehouse, settings).rows({}):
        with run.batch() as batch:
            batch.add_changed("outlets", rows)


def report_own_labels(warehouse: Warehouse, settings: Settings) -> None:
    """Warn about articles that keep their dump's label, although p3.toml rates their outlet differently."""
    for row in warehouse.rows(_OWN_LABELS) if settings.outlets else ():
        log.warning(
            f"p3.toml rates {row['outlet']} as {row['rating']}, but {row['n']:,} of its articles keep their dump's "
            f"label, {row['label']}. To ignore a dump's labels, add `--column rating=` when you first ingest it."
        )


def _configured(settings: Settings) -> list[Outlet]:
    return [
        Outlet(name, parse_rating(entry.rating or ""), entry.aliases, entry.domains, rating_source="p3.toml")
        for name, entry in settings.outlets.items()
    ]


def _listed(outlet: Outlet, name: str, tier: str) -> Row:
    return _row(name, tier, outlet.rating, next(iter(outlet.domains), None), outlet.rating_source)


def _row(outlet: str, tier: str, rating: str | None, domain: str | None, source: str | None) -> Row:
    return {"outlet": outlet, "tier": tier, "rating": rating, "domain": domain, "rating_source": rating and source}
