import datetime as dt
from dataclasses import replace

import pytest

from tasks.collect.scrape import read_feeds
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import OutletSettings
from tests.invented_web import feed, piece, stories
from tests.samples import assert_stored
from warehouse.runs import now, recorded_run


@pytest.fixture
def courier(web):
    web.publish([replace(story, pieces=story.pieces[:1]) for story in stories([0])])
    return web.portals["Quay Courier"]


@pytest.fixture
def night(scrape):
    return lambda *scope, **options: scrape(*scope, feeds=True, allsides=False, **options)


def entries(site, *numbers, **fields):
    return [replace(piece(number), url=site.url(f"/{number}"), **fields) for number in numbers]


def serve_versioned(site, body):
    def respond(handler):
        is_same = handler.headers["If-None-Match"] == '"1"' and handler.headers["If-Modified-Since"] == "then"
        handler.answer(*(("", 304) if is_same else (body, 200, {"ETag": '"1"', "Last-Modified": "then"})))

    site.route("/feed", respond)


def test_an_unchanged_feed_is_not_sent_again_unless_entries_were_left_out(courier, night, query):
    serve_versioned(courier, feed(entries(courier, 1, date=dt.date.today())))
    nights = [night(Scope(until=dt.date(2024, 1, 1)), portals=False), *(night(portals=False) for _ in range(3))]
    assert [(each.counts.read, each.lost) for each in nights] == [(0, []), (1, []), (0, []), (0, [])]
    assert query("SELECT status FROM fetches WHERE outcome = 'ok' ORDER BY fetched_at") == [200, 200, 304, 304]


def test_older_pages_are_read_until_one_has_nothing_new(courier, night, query):
    for number, path in enumerate(["/feed", "/feed?2", "/feed?3"], 1):
        link = f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="/feed?{min(number + 1, 3)}"/>'
        courier.serve(path, feed(entries(courier, number)).replace("<item>", f"{link}<item>"))
    assert night(portals=False).requests == ["/feed", "/feed?2", "/feed?3"]
    assert query("SELECT count(*) FROM articles") == [3]
    assert night(portals=False).requests == ["/feed"]


def test_a_frozen_feed_is_stored_once_and_degrades_the_later_nights(courier, night, query, monkeypatch, caplog):
    serve_versioned(courier, feed(entries(courier, 1)))
    assert night(portals=False).lost == [] and "seems to have stopped" in caplog.text
    assert query("SELECT count(*) FROM articles") == [1]
    monkeypatch.setattr("tasks.collect.scrape.collector.now", lambda: now() + dt.timedelta(hours=23))
    (line,) = night(portals=False).lost
    assert "stale: its newest entry is dated 2024-03-02" in line


def test_the_night_reports_the_pages_that_failed_in_light_runs(web, courier, night, warehouse):
    night()
    courier.serve("/feed", feed(entries(courier, 1, 2, 3)))
    with recorded_run(warehouse, "feeds") as run:
        assert read_feeds(run, web.settings(feeds=True)).stored == 3
    assert not run.lost_sources and web.allsides.paths == []
    assert night().lost == ["nothing came from article pages of the left (http_error: HTTP 404)"]
    assert night().lost == []


@pytest.mark.parametrize("where", ["robots.txt", "header", "on a retry"])
def test_an_excerpt_keeps_the_signal_of_its_articles_host(web, courier, make_site, night, query, where):
    host = web.portals["Elsewhere"] = make_site()
    courier.serve("/feed", feed(entries(host, 1)))
    host.serve("/1", status=403)
    if where == "on a retry":
        night()
    if where == "header":
        host.serve("/1", status=403, headers={"Content-Signal": "ai-train=no"})
    else:
        host.serve("/robots.txt", "User-agent: *\nContent-Signal: ai-train=no")
    for retry_after_hours in (0, 12):  # the second night reads the feed again, but asks the host nothing
        night(retry_after_hours=retry_after_hours)
        assert query("SELECT is_excerpt, may_train, may_input FROM articles") == [(True, False, True)]


def test_a_feed_with_an_enclosure_gives_its_expected_row(courier, night, warehouse, samples):
    path, expected = samples["feed-enclosure-link.atom"]
    courier.serve("/feed", path.read_bytes())
    night(portals=False)
    assert_stored(warehouse, expected)


def test_a_feeds_address_may_hold_no_password():
    with pytest.raises(ValueError, match="feeds holds a user or password"):
        OutletSettings(feeds=("https://ida:hunter2@courier.example/feed",))
