"""Warehouses that another version of p3 wrote."""

from dataclasses import replace

import duckdb
import pytest

from tests.news import corpus, ingest
from warehouse.compaction import compact
from warehouse.runs import recorded_run
from warehouse.schema import TABLES, Column, Table
from warehouse.snapshot import publish
from warehouse.views import VIEWS


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_new_column_or_table_needs_no_migration(warehouse, monkeypatch, is_merged):
    ingest(warehouse, corpus(2))
    with recorded_run(warehouse, "old") as run:
        compact(run, None if is_merged else 0)
    publish(warehouse)

    tags, articles = Column("tags", "New", "VARCHAR[]"), TABLES["articles"]
    monkeypatch.setitem(TABLES, "articles", replace(articles, own_columns=(tags, *articles.own_columns)))
    monkeypatch.setitem(TABLES, "labels", Table("labels", ("tags",), (tags,)))
    view = VIEWS["articles"]
    monkeypatch.setitem(VIEWS, "articles", view._replace(sql=view.sql.replace("SELECT ", "SELECT tags, ", 1)))
    sql = "SELECT tags, count(text) AS n FROM articles GROUP BY 1 ORDER BY 2"
    assert warehouse.rows(sql) == [{"tags": None, "n": 6}] and warehouse.rows("FROM stored_labels") == []

    with recorded_run(warehouse, "new") as run:
        with run.batch() as batch:
            batch.add("articles", [{"article_id": "new", "text": "a text", "tags": ["a"]}])
        before = warehouse.rows(sql)
        compact(run)
    assert warehouse.rows(sql) == before == [{"tags": ["a"], "n": 1}, {"tags": None, "n": 6}]
    with duckdb.connect(publish(warehouse).resolve(), read_only=True) as snapshot:
        assert snapshot.execute(sql).fetchall() == [(["a"], 1), (None, 6)]
