"""`p3 export --to`, into a folder and into moto's S3 server on loopback."""

import json
import os

import pyarrow.parquet as pq
import pytest

from p3.commands.reading import export
from p3core.errors import InputError
from tasks.common.settings import ANALYSTS_TABLES
from tasks.publish.export import MANIFEST
from tests.news import corpus, ingest, row


@pytest.fixture(autouse=True)
def news(warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ingest(warehouse, corpus(2))


@pytest.fixture
def s3(monkeypatch):
    """A server with the bucket `news`, and an environment that knows no other."""
    from moto.server import ThreadedMotoServer
    from s3fs import S3FileSystem

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    own = {"ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "EC2_METADATA_DISABLED": "true"}
    for name, value in (own | {"ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "CONFIG_FILE": os.devnull}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    (storage := S3FileSystem(use_listings_cache=False)).mkdir("news")
    yield storage
    S3FileSystem.clear_instance_cache()
    server.stop()


def test_a_folder_gets_each_table_under_its_name_and_the_next_export_replaces_them(warehouse, p3, tmp_path):
    export(to="out [1]/tables")
    ingest(warehouse, [row(7, event_id="later")])
    assert "7 rows in out [1]/tables/articles.parquet" in p3("export", env={"P3_EXPORT__TO": "out [1]/tables"}).stdout
    folder = tmp_path / "out [1]" / "tables"
    assert {file.name for file in folder.iterdir()} == {MANIFEST, *(f"{name}.parquet" for name in ANALYSTS_TABLES)}
    counts = {name: pq.read_metadata(folder / f"{name}.parquet").num_rows for name in ANALYSTS_TABLES}
    assert json.loads((folder / MANIFEST).read_text())["rows"] == counts and counts["events"] == 3


def test_a_bucket_gets_the_tables_and_none_is_created(warehouse, s3):
    export("event_sides", to="s3://news/p3/")
    assert s3.find("news") == [f"news/p3/{MANIFEST}", "news/p3/event_sides.parquet"]
    stored = pq.read_table("news/p3/event_sides.parquet", filesystem=s3).sort_by("article_id").to_pylist()
    assert stored == warehouse.rows("FROM event_sides ORDER BY article_id") and len(stored) == 6
    with pytest.raises(OSError, match=r"events\.parquet could not be written to s3://mistyped: .*bucket"):
        export("events", to="s3://mistyped")
    assert s3.ls("") == ["news"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "name a TABLE"),
        ({"to": "nonsense://news"}, "Protocol not known"),
        ({"to": "nonsense://ida:hunter2@news/p3"}, "holds a password"),
        ({"to": "out", "form": "csv"}, "always writes Parquet"),
        ({"to": "out", "table": "artcles"}, "The tables are"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_written(tmp_path, given, message):
    with pytest.raises(InputError, match=message) as refused:
        export(**given)
    assert "hunter2" not in str(refused.value) and not (tmp_path / "out").exists()
