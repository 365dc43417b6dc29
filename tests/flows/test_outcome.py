"""What Prefect shows of a run, on a real server."""

import datetime as dt

import pytest

from p3core.errors import InputError, UnreachableError
from warehouse.runs import Run


@pytest.fixture(scope="module")
def client(tmp_path_factory):

    from prefect.client.orchestration import get_client
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180), get_client(sync_client=True) as client:
        yield client


@pytest.mark.parametrize(("error", "attempts"), [(UnreachableError, 3), (InputError, 1)])
def test_only_what_may_pass_is_retried(client, monkeypatch, error, attempts):
    from prefect import flow

    from tasks.common.step import step

    monkeypatch.setattr("tasks.common.step.RETRY_SECONDS", [0, 0])
    calls = []

    @step
    def fail():
        calls.append(error)
        raise error

    assert flow(lambda: fail(), name="test")(return_state=True).is_failed() and len(calls) == attempts


def test_the_next_run_tells_prefect_of_one_that_was_killed(client, warehouse, tmp_path):
    from prefect.states import Running

    from flows.ingest import ingest
    from tasks.collect.ingest import Dumps
    from tasks.common.settings import Settings
    from tests.news import corpus, write_jsonl

    dead = client.create_flow_run(ingest, state=Running())
    warehouse.create()
    with Run(warehouse).batch() as batch:
        batch.add(
            "runs",
            [{"flow": "ingest", "status": "running", "started_at": dt.datetime.min, "flow_run_id": str(dead.id)}],
        )
    ingest(Settings(str(warehouse.folder), group=False), Dumps((str(write_jsonl(tmp_path / "a.jsonl", corpus(1))),)))
    assert client.read_flow_run(dead.id).state.is_crashed()
    artifacts = {artifact.key: artifact.data for artifact in client.read_artifacts()}
    assert '{"what": "articles", "count": 3}' in artifacts["p3-counts"]


def test_a_run_that_reads_no_news_applies_the_ratings_in_the_settings(client, warehouse, monkeypatch):
    from prefect import flow

    from flows.outcome import published_run
    from tasks.common.settings import OutletSettings, Settings
    from tests.news import ingest, row

    @flow
    def idle():
        settings = Settings(warehouse=str(warehouse.folder), outlets={"Left Herald": OutletSettings("center")})
        with published_run(settings, "run", is_whole=False):
            return warehouse.rows("SELECT rating FROM articles ORDER BY url")

    ingest(warehouse, [row(1), row(2, rating=None)])
    monkeypatch.setattr("tasks.collect.outlets.log.warning", (said := []).append)
    assert idle() == [{"rating": "left"}, {"rating": "center"}]
    assert "1 of its articles keep their dump's label" in said[0]


def test_a_night_exports_last_and_fails_if_it_cannot(client, warehouse, tmp_path, monkeypatch):
    from flows import scheduled
    from tasks.collect.intake.counts import Counts
    from tests.news import corpus, ingest

    monkeypatch.chdir(tmp_path)
    for step in ("scrape_sources", "_arrange_and_score", "write_outputs"):
        monkeypatch.setattr(scheduled, step, lambda *arguments: Counts())
    ingest(warehouse, corpus(1))
    (tmp_path / "p3.toml").write_text('[export]\nto = "tables"\ntables = ["events"]')
    (tmp_path / "tables").write_text("a file is in the folder's way")
    assert scheduled.nightly(str(tmp_path), return_state=True).is_failed()
    assert (warehouse.folder / "report.html").exists() and (warehouse.folder / "p3.duckdb").exists()
    (failed,) = warehouse.rows("FROM runs WHERE status = 'failed'")
    assert "events.parquet could not be written to tables" in failed["error"]
    (tmp_path / "tables").unlink()
    scheduled.nightly(str(tmp_path))
    assert warehouse.rows("SELECT title FROM 'tables/events.parquet'") == [{"title": "Event 0"}]
