"""Search, for the command and the Python API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from duckdb import DuckDBPyConnection

from p3core.errors import InputError
from p3core.records import SIDES
from p3core.topics.names import TOPICS, listed_topic
from warehouse.search import Query, Scope, find
from warehouse.store import Warehouse


@contextmanager
def results(
    warehouse: Warehouse, query: str, scope: Scope, sort: Literal["date", "relevance"], limit: int | None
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
