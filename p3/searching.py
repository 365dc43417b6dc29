"""Search from Python and for the command. It imports neither `tasks` nor a model."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from duckdb import DuckDBPyConnection

from p3core.errors import InputError
from p3core.records import SIDES
from p3core.topics.names import listed_topic, refuse_unknown_topic
from warehouse.search import Query, find, within
from warehouse.store import Warehouse, literal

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
    wanted = condition(_day("since", since), _day("until", until), side, outlet, topic)
    with results(Warehouse(warehouse), query, wanted, sort, limit) as (connection, _, sql):
        return connection.sql(sql).to_arrow_table().to_pylist()


@contextmanager
def results(
    warehouse: Warehouse, query: str, wanted: str, sort: Sort, limit: int | None
) -> Iterator[tuple[DuckDBPyConnection, int, str]]:
    parsed = Query(query)
    if not warehouse.exists():
        raise InputError(f"{warehouse.folder} holds no news to search: run `p3 ingest PATH`, or name another warehouse")
    with warehouse.connect("articles") as connection:
        yield connection, *find(connection, parsed, wanted, sort, limit)


def condition(
    since: dt.date | None, until: dt.date | None, side: str | None, outlet: str | None, topic: str | None
) -> str:
    if side and side.lower() not in SIDES:
        raise InputError(f"side is {side!r}, not {', '.join(SIDES)}")
    given = {"side": side, "outlet": outlet, "topic": topic and (listed_topic(topic) or refuse_unknown_topic(topic))}
    equal = (f"lower({column}) = lower({literal(value)})" for column, value in given.items() if value)
    return " AND ".join([within(since, until), *equal])


def _day(name: str, value: dt.date | str | None) -> dt.date | None:
    if isinstance(value, dt.datetime):
        return value.date()
    try:
        return value if value is None or isinstance(value, dt.date) else dt.date.fromisoformat(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is {value!r}, not a date such as 2024-03-01") from None
