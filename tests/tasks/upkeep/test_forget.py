import shutil
import subprocess
import sys

import pytest

from tasks.common.settings import Settings
from tasks.upkeep.forget import forget, remember, request_for
from tests.news import corpus, everything_stored, ingest, prose, row
from warehouse.runs import recorded_run
from warehouse.snapshot import publish

KILLED_IN_THE_SNAPSHOT = """
import os, sys, warehouse.snapshot
from p3.cli import main
warehouse.snapshot._write = lambda *_, **__: os.kill(os.getpid(), 9)
main()"""


def remove(warehouse, outlets=(), urls=(), action=forget):
    with recorded_run(warehouse, "forget", alone=True) as run:
        return action(run, request_for(warehouse, Settings(), outlets, urls))


def test_any_next_command_finishes_a_forget_that_was_killed(p3, warehouse):
    ingest(warehouse, rows := corpus(2))
    publish(warehouse)
    arguments = ["forget", "--yes", "--url", rows[0]["url"], "--warehouse", warehouse.folder]
    assert subprocess.run([sys.executable, "-c", KILLED_IN_THE_SNAPSHOT, *arguments]).returncode == -9
    assert rows[0]["text"] in everything_stored(warehouse)
    result = p3("query", "SELECT status FROM runs WHERE flow = 'forget' ORDER BY started_at", "--format", "csv")
    assert result.stdout.split() == ["status", "killed", "completed"]
    stored = everything_stored(warehouse)
    assert rows[0]["text"] not in stored and rows[1]["text"] in stored and (warehouse.folder / "report.html").exists()


def test_a_run_finishes_an_interrupted_forget_before_it_stores_anything(warehouse, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    ingest(warehouse, rows := corpus(1))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("warehouse.erasure.finish_erasure", interrupt)
        remove(warehouse, urls=[rows[0]["url"]])
    assert ingest(warehouse, rows).rejected == 1
    assert len(warehouse.rows("FROM articles")) == 2 and rows[0]["text"] not in everything_stored(warehouse)


def test_a_forget_that_matches_nothing_leaves_the_damaged_files(warehouse):
    ingest(warehouse, [row(1)])
    (kept := warehouse.folder / "damaged" / "articles.parquet").parent.mkdir()
    kept.write_text("all that is left")
    assert remove(warehouse, urls=["https://left.example/2"]) == 0
    assert kept.exists()


def test_an_outlet_goes_with_its_desks_its_site_and_what_events_took_from_them(warehouse, caplog):
    def fox(number, outlet, host, **more):
        return row(number, "right", outlet=outlet, url=f"https://{host}/{number}", **more)

    quoted = {
        "event_id": "q",
        "event_title": f"Live: {prose('lead', sentences=1)}",
        "event_summary": prose("body")[:200],
    }
    edited = {"event_id": "e", "event_title": "A title of the editors", "event_summary": "Their own words."}
    gone = [
        fox(1, "Fox News", "www.foxnews.com", headline=prose("lead", sentences=1), text=prose("body"), **quoted),
        fox(2, "Fox News Opinion", "syndicate.example", **edited),
        fox(3, "Jo Columnist", "radio.foxnews.com"),
    ]
    kept = [
        row(4, **quoted),
        row(5, **edited),
        fox(6, "Jo Columnist", "jo.example"),
        fox(7, "Fox News Latino", "l.example"),
    ]
    ingest(warehouse, gone + kept)
    (warehouse.folder / "damaged").mkdir()
    shutil.copy(__file__, warehouse.folder / "damaged")

    assert remove(warehouse, ["Fox News"]) == 3
    assert {each["url"] for each in warehouse.rows("FROM articles")} == {each["url"] for each in kept}
    events = {(event["title"], event["summary"]) for event in warehouse.rows("FROM events")}
    assert events == {(kept[0]["headline"], None), ("A title of the editors", "Their own words.")}
    for listed in ("Fox News (Opinion) (1)", "Jo Columnist (1)", "too: Fox News Latino (1)", "2 events", "damaged"):
        assert listed in caplog.text
    assert list((warehouse.folder / "damaged").iterdir())

    again = [*gone, fox(8, "New Columnist", "foxnews.com")]
    assert ingest(warehouse, again).rejected == 4
    assert remove(warehouse, ["Fox News"], action=remember) == 1 and ingest(warehouse, again).stored == 4
