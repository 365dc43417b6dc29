"""Damaged files are named and never served, and mending loses no more than it must."""

import shutil

import duckdb
import pytest

from tasks.upkeep.doctor import examine
from tasks.upkeep.mend import mend
from tests.news import corpus, ingest, row
from warehouse.compaction import compact
from warehouse.errors import WarehouseError
from warehouse.runs import recorded_run
from warehouse.schema import TABLES
from warehouse.snapshot import publish
from warehouse.store import Warehouse


def flip_a_bit(file, place=0.3):
    data = bytearray(file.read_bytes())
    data[int(place * len(data))] ^= 1
    file.write_bytes(data)


def truncate(file):
    file.write_bytes(file.read_bytes()[:-20])


def stored(warehouse, tables=tuple(set(TABLES) - {"runs"})):
    with warehouse.connect() as connection:
        sql = "SELECT * EXCLUDE (commit_order) FROM stored_{} ORDER BY ALL"
        return {table: connection.execute(sql.format(table)).fetchall() for table in tables}


def file_of(warehouse, table, number=0):
    return warehouse.files(table, warehouse.batches())[number]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """One merged batch with most tables in it, as a run leaves it, and its snapshot."""
    warehouse = Warehouse(tmp_path_factory.mktemp("sound") / "warehouse")
    ingest(warehouse, corpus(3))
    with recorded_run(warehouse, "run") as run:
        with run.batch() as batch:
            batch.add("timings", [{"output_id": str(number), "seconds": number} for number in range(40)])
            batch.add("pages", [{"kind": "article", "url": url, "content": b"<p>"} for url in "ab"])
        compact(run)
    publish(warehouse)
    return warehouse, stored(warehouse)


@pytest.fixture
def before(original, warehouse):
    shutil.copytree(original[0].folder, warehouse.folder, symlinks=True)
    return original[1]


@pytest.mark.parametrize("harm", [flip_a_bit, truncate, lambda file: file.unlink()])
def test_a_damaged_file_is_refused_by_name_and_is_restored_exactly(warehouse, before, harm):
    assert warehouse.rows("FROM articles")  # so that this process has verified the file once
    harm(file := file_of(warehouse, "articles"))
    for attempt in (lambda: warehouse.rows("SELECT count(*) FROM paired_corpus"), lambda: publish(warehouse)):
        with pytest.raises(WarehouseError, match=f"{file.parent.name}/articles.parquet is damaged"):
            attempt()
    assert len(warehouse.rows("FROM timings")) == 40
    assert [(damage.file, damage.rows, damage.lost) for damage in mend(warehouse)] == [(file, 9, 0)]
    assert stored(warehouse) == before and examine(warehouse) == []


def test_the_commands_refuse_damage_and_their_advice_mends_it(p3, warehouse, before, tmp_path):
    flip_a_bit(file_of(warehouse, "articles"))
    truncate(file_of(warehouse, "timings"))
    for command in (["query", "SELECT text FROM articles"], ["export", "articles"], ["compact"]):
        result = p3(*command)
        assert (result.returncode, result.stdout) == (2, "") and "articles.parquet is damaged" in result.stderr
    assert not (tmp_path / "articles.parquet").exists()
    result = p3("doctor")
    assert result.returncode == 1 and "40 rows of timings can be restored" in result.stdout
    assert "Restored 49 rows, and gave up 0" in p3("compact", "--drop-damaged", input="").stdout
    assert stored(warehouse) == before and p3("doctor").returncode == 0


def test_without_spares_the_snapshot_restores_the_rows_and_later_ones_still_win(warehouse, before):
    articles = warehouse.rows("FROM articles ORDER BY 1")
    hashes = "SELECT text_hash, headline_hash, fingerprints FROM stored_articles ORDER BY article_id"
    fingerprints = warehouse.rows(hashes)
    with recorded_run(warehouse, "later") as run, run.batch() as batch:
        batch.add("timings", [{"output_id": "0", "seconds": 99}])
    shutil.rmtree(warehouse.folder / "spares")
    for table in ("articles", "timings", "splits", "outlets"):
        truncate(file_of(warehouse, table))
    assert {damage.source for damage in mend(warehouse)} == {"the snapshot"}
    assert warehouse.rows("FROM articles ORDER BY 1") == articles and warehouse.rows(hashes) == fingerprints
    assert sorted(each["seconds"] for each in warehouse.rows("FROM timings")) == [*range(1, 40), 99]


def test_what_cannot_be_restored_is_counted_first_and_takes_no_other_table_with_it(warehouse, before):
    def decline(damages):
        raise KeyboardInterrupt([damage.lost for damage in damages])

    truncate(file := file_of(warehouse, "pages"))
    with pytest.raises(KeyboardInterrupt, match=r"\[2\]"):
        mend(warehouse, decline)
    assert file_of(warehouse, "pages") == file
    mend(warehouse)
    assert stored(warehouse) == before | {"pages": []}
    assert (warehouse.folder / "damaged" / file.parent.name / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_snapshot_that_is_older_than_the_file_or_was_edited_restores_nothing(warehouse, before, is_edited):
    if is_edited:
        with duckdb.connect((warehouse.folder / "p3.duckdb").resolve()) as analyst:
            analyst.execute("UPDATE articles SET text = 'mine'")
    else:
        ingest(warehouse, [row(7)])
    shutil.rmtree(warehouse.folder / "spares")
    truncate(file_of(warehouse, "articles", -1))
    assert [damage.lost for damage in mend(warehouse)] == [9 if is_edited else 1]
    assert len(warehouse.rows("FROM articles")) == (0 if is_edited else 9)
    assert list((warehouse.folder / "damaged").glob("*.duckdb"))


def test_damage_to_what_is_kept_twice_is_found_changes_no_answer_and_is_mended_by_compacting(warehouse, before):
    batch = file_of(warehouse, "articles").parent
    spare = warehouse.folder / "spares" / batch.name / "events.parquet"
    warehouse.manifest.write_text(warehouse.manifest.read_text().replace('"articles"', '"articler"'))
    for file in (batch / "checksums.json", spare, (warehouse.folder / "p3.duckdb").resolve()):
        flip_a_bit(file)
    named = [finding.fault.split()[0].rpartition("/")[2] for finding in examine(warehouse)]
    assert named == ["manifest.json", "checksums.json", "events.parquet", "p3.duckdb"]
    assert stored(warehouse) == before
    with recorded_run(warehouse, "compact") as run:
        compact(run)
    publish(warehouse)
    assert examine(warehouse) == [] and stored(warehouse) == before
