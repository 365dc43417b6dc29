from contextlib import nullcontext
from dataclasses import dataclass

import pytest

from p3core.scrape.extraction import extraction_pool
from tasks.collect.intake import Counts
from tasks.collect.scrape import scrape_sources
from tasks.collect.scrape.scope import Scope
from tests.invented_web import Web
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


@dataclass
class Night:
    counts: Counts
    lost: list[str]
    requests: list[str]


@pytest.fixture(scope="session")
def pool():
    with extraction_pool() as pool:
        yield pool


@pytest.fixture(autouse=True)
def share_pool(monkeypatch, pool):
    """Starting the workers anew would be most of each test's time."""
    monkeypatch.setattr("tasks.collect.scrape.extraction_pool", lambda: nullcontext(pool))


@pytest.fixture
def web(make_site):
    return Web(make_site)


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path / "warehouse")


@pytest.fixture
def scrape(web, warehouse):
    """Runs one scrape of `web`. Keywords are those of `Web.settings`."""

    def night(scope=None, *, step=scrape_sources, settings=None, excerpts=False, **options):
        with recorded_run(warehouse, "scrape") as run:
            counts = step(run, settings or web.settings(**options), scope or Scope(), *[True] * excerpts)
        return Night(counts, run.lost_sources, web.requests())

    return night


@pytest.fixture
def query(warehouse):
    """The rows of a query as tuples, or as values where it has one column."""

    def rows(sql, *parameters):
        found = [tuple(row.values()) for row in warehouse.rows(sql, *parameters)]
        return [row if len(row) > 1 else row[0] for row in found]

    return rows
