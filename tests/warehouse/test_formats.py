"""Warehouses that another version of p3 wrote."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from p3core.stance.model import load_stance
from tasks.common.models import current_model, register_starters, roll_back
from tasks.upkeep.doctor import examine
from tasks.upkeep.mend import mend
from tests.news import corpus, ingest, row
from warehouse.compaction import compact
from warehouse.errors import WarehouseError
from warehouse.runs import recorded_run
from warehouse.schema import FORMAT_VERSION, TABLES, Column, Table
from warehouse.snapshot import publish
from warehouse.views import VIEWS


@pytest.fixture
def old_rows(tmp_path):
    """Unpacks a warehouse that p3 0.1.0 wrote as `warehouse`, and returns the rows that it showed in each view."""
    with tarfile.open(Path(__file__).parent / "format_1" / "warehouse.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "rows.json").read_text())


def assert_shows(connection, old_rows):
    """Every row is there, with each value that it had. Columns that are newer are left aside."""
    for name, rows in old_rows.items():
        columns = ", ".join(f'"{column}"' for column in rows[0]) if rows else "*"
        shown = connection.execute(f"SELECT {columns} FROM {name}").fetchall()
        assert sorted(json.dumps(each, default=str) for each in shown) == sorted(
            json.dumps(list(each.values())) for each in rows
        ), name


def test_a_stance_model_that_learned_house_style_gives_way_to_the_starter_once(warehouse, old_rows):
    old = current_model(warehouse, "stance")
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
        register_starters(run)
        assert current_model(warehouse, "stance").is_starter
        roll_back(run, "stance")
        register_starters(run)
    assert current_model(warehouse, "stance") == old and not old.is_starter


def test_a_warehouse_of_format_1_opens_whole_and_its_first_run_migrates_it(warehouse, old_rows):
    with warehouse.connect() as connection:
        assert_shows(connection, old_rows)
    assert examine(warehouse) == [] and json.loads(warehouse.manifest.read_text())["format"] == 1

    with recorded_run(warehouse, "compact") as run:
        assert json.loads(warehouse.manifest.read_text())["format"] == FORMAT_VERSION and examine(warehouse) == []
        compact(run)
    with duckdb.connect(publish(warehouse).resolve(), read_only=True) as snapshot:
        assert_shows(snapshot, {name: rows for name, rows in old_rows.items() if name != "runs"})
    assert len(list(warehouse.folder.glob("snapshots/*.duckdb"))) == 1

    model, article = current_model(warehouse, "stance"), old_rows["articles"][0]
    (scored,) = (each for each in old_rows["stances"] if each["article_id"] == article["article_id"])
    assert load_stance(model).probabilities([article["text"]])[0][0] == pytest.approx(scored["p_left"], abs=1e-4)
    (model.folder / "bag.npz").write_bytes(b"")
    assert [("bag.npz" in fault, "rollback stance" in remedy) for fault, remedy in examine(warehouse)] == [(True, True)]


def test_a_warehouse_of_format_1_still_knows_its_articles_events_and_bans(warehouse, old_rows):
    counts = ingest(warehouse, [*corpus(10), row(98)], "nonsense.jsonl")
    assert (counts.stored, counts.merged, counts.rejected) == (0, 30, 1)
    assert len(warehouse.rows("FROM events")) == len(old_rows["events"])


def test_a_damaged_warehouse_of_format_1_is_restored_from_its_snapshot(warehouse, old_rows):
    for table in ("articles", "timings", "current_models"):
        for file in warehouse.files(table, warehouse.batches()):
            file.write_bytes(b"PAR1")
    assert {damage.source for damage in mend(warehouse)} == {"the snapshot"}
    with warehouse.connect() as connection:
        assert_shows(connection, old_rows)


def test_a_warehouse_with_a_newer_column_is_read_but_not_written_to(warehouse, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setitem(TABLES, "labels", Table("labels", ("tag",), (Column("tag", "New"),)))
        warehouse.create()
    assert warehouse.rows("FROM articles") == []
    with pytest.raises(WarehouseError, match=r"labels\.tag, which a newer p3 added"):
        warehouse.create()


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
