"""The articles that `p3 forget` removed, which must not be collected again. Only hashes of them are kept."""

from collections.abc import Iterable

from p3core.corpus.urls import domain_of
from warehouse.store import Warehouse


def alias_name(alias: int | None) -> str:
    return f"alias {alias}"


def site_name(domain: str) -> str:
    return f"site {domain}"


def site_names(url: str | None) -> list[str]:
    """The site names for a URL's host and each parent domain, so that forgetting a site covers its subdomains."""
    labels = (domain_of(url) or "").split(".")
    return [site_name(".".join(labels[start:])) for start in range(len(labels) - 1)]


class Forgotten:
    def __init__(self, warehouse: Warehouse, more: Iterable[str] = ()) -> None:
        stored = warehouse.rows("SELECT name FROM stored_forgotten WHERE reason NOT NULL")
        self._names = {row["name"] for row in stored} | set(more)

    def has(self, outlet: str | None, aliases: Iterable[int | None] = (), url: str | None = None) -> bool:
        return bool(self._names) and not self._names.isdisjoint([outlet, *map(alias_name, aliases), *site_names(url)])
