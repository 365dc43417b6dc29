"""Search from Python and for the command. It imports neither `tasks` nor a model."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from duckdb import DuckDBPyConnection

from p3core.errors import InputError
from p3core.records import SIDES
from p3core.topics.names import TOPICS, listed_topic
from warehouse.search import Query, Scope, find
from warehouse.store import Warehouse

Sort = Literal["date", "relevance"]


def search(
    query: str,
    *,
    since: dt.date | str | None = None,
    until: dt.date | str | None = None,
    side: str | None = None,
    outlet: str | None = None,
    topic: str | None = None,
    sort: Sort = "date",
    limit: int | None = None,
    warehouse: Path | str = "p3-warehouse",
) -> list[dict[str, Any]]:
    """The articles that match, as `p3 search` lists them: a dict for each, with the words in their `context`."""
    scope = Scope(_day("since", since), _day("until", until), side, outlet, topic)
    with results(Warehouse(warehouse), query, scope, sort, limit) as (connection, _, sql):
        return connection.sql(sql).to_arrow_table().to_pylist()


@contextmanager
def results(
    warehouse: Warehouse, query: str, scope: Scope, sort: Sort, limit: int | None
) -> Iterator[tuple[DuckDBPyConnection, int, str]]:
    parsed = Query(query)
    if scope.side and scope.side.lower() not in SIDES:
        raise InputError(f"side is {scope.side!r}, not {', '.join(SIDES)}")
    if scope.topic and not listed_topic(scope.topic):
        raise InputError(f"there is no topic {scope.topic!r}. The topics are {', '.join(TOPICS)}")
    if not warehouse.exists():
        raise InputError(f"{warehouse.folder} holds no news to search: run `p3 ingest PATH`, or name another warehouse")
    with warehouse.connect("articles") as connection:
        yield connection, *find(connection, parsed, scope, sort, limit)


def _day(name: str, value: dt.date | str | None) -> dt.date | None:
    if isinstance(value, dt.datetime):
        return value.date()
    try:
        return value if value is None or isinstance(value, dt.date) else dt.date.fromisoformat(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is {value!r}, not a date such as 2024-03-01") from None
