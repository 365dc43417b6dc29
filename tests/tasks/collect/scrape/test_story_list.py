import datetime as dt

import pytest

from p3core.errors import InputError
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.scope import Scope
from tests.invented_web import FIRST_DAY, NEW_LIST, OLD_LIST, stories

NUMBERS = "SELECT regexp_extract(title, '\\d+')::INT FROM events ORDER BY 1"


def day(number):
    return FIRST_DAY + dt.timedelta(number)


@pytest.mark.parametrize("old_list", [False, True])
def test_every_page_is_read_and_later_runs_stop_at_what_they_have(web, scrape, query, old_list, caplog):
    web.publish(stories(range(7)), old_list=old_list)
    first = scrape()
    assert query(NUMBERS) == list(range(7))
    assert (first.counts.stored, first.counts.merged, first.counts.rejected, first.lost) == (21, 0, 0, [])
    assert query("SELECT count(*), count(*) FILTER (is_excerpt) FROM articles") == [(21, 0)]
    assert query("SELECT count(*) FROM headline_pairs") == [7]

    second = scrape()
    assert second.requests == [f"{NEW_LIST}?page=1", *[f"{OLD_LIST}?page=0"] * old_list]
    assert (second.counts.read, second.lost) == (0, []) and "no new article" in caplog.text

    web.publish(stories([7]), old_list=old_list)
    assert [path for path in scrape().requests if "/story/" in path] == ["/story/ferry-7"]


def test_a_first_run_stops_at_the_limit_of_pages_and_since_goes_past_it(web, scrape, query):
    web.publish(stories(range(7)))
    scrape(max_list_pages=1, portals=False)
    assert query(NUMBERS) == [4, 5, 6]
    scrape(Scope(since=day(0)), max_list_pages=1, portals=False)
    assert query(NUMBERS) == list(range(7))


def test_a_killed_run_leaves_no_gap(web, scrape, query, monkeypatch):
    def commit_then_die(collector):
        collector.commit()
        if len(query(NUMBERS)) >= 2 and len(query("FROM articles")) % 3:  # amid a story's articles
            raise KeyboardInterrupt

    web.publish(stories(range(5)), per_page=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tasks.collect.scrape.stories.STORIES_AT_ONCE", 1)
        patch.setattr(Collector, "commit_if_due", commit_then_die)
        scrape()
    had = len(query("FROM articles"))
    web.requests()
    assert sum(path.startswith("/2024/") for path in scrape().requests) == 15 - had < 15
    assert query("SELECT count(*) FROM event_articles JOIN articles USING (article_id) WHERE NOT is_excerpt") == [15]


def test_a_page_of_the_list_that_fails_leaves_no_gap(web, scrape, query, caplog):
    web.publish(stories([0]))
    scrape(portals=False)
    web.publish(stories(range(1, 7)))
    web.allsides.serve(f"{NEW_LIST}?page=2", status=500)
    scrape(portals=False)
    assert query(NUMBERS) == [0, 4, 5, 6] and "page=2 failed (HTTP 500)" in caplog.text
    web.publish([])
    scrape(portals=False)
    assert query(NUMBERS) == list(range(7))


@pytest.mark.parametrize("old_list", [False, True])
def test_dates_limit_a_run_and_an_unfiltered_one_gets_the_rest(web, scrape, query, old_list):
    web.publish(stories(range(12)), old_list=old_list)
    first = scrape(Scope(day(6), day(9)), portals=False)
    assert query(NUMBERS) == [6, 7, 8, 9] and "/story/ferry-0" not in first.requests
    second = scrape(portals=False)
    assert query(NUMBERS) == list(range(12))
    assert not {path for path in first.requests if "/story/" in path} & set(second.requests)


def test_an_unfiltered_run_looks_behind_the_pages_that_since_took(web, scrape, query):
    web.publish(stories(range(9)), old_list=True)
    scrape(Scope(since=day(6)), portals=False)
    scrape(portals=False)
    assert query(NUMBERS) == list(range(9))


def test_since_ends_on_an_undated_list_of_known_stories(web, scrape):
    web.publish(stories(range(9)))
    scrape(portals=False)
    assert scrape(Scope(since=day(6)), portals=False).requests == [f"{NEW_LIST}?page={n}" for n in (1, 2)]


def test_an_outlet_limits_a_run_and_the_rest_comes_from_the_kept_stories(web, scrape, query):
    web.publish(stories(range(2)))
    scrape(Scope(outlets=("the quay courier",)))
    assert query("SELECT outlet FROM articles") == ["Quay Courier"] * 2
    later = [path for path in scrape().requests if not path.startswith(NEW_LIST)]
    assert sorted(later) == [f"/2024/ferry-{story}-{card}" for story in (0, 1) for card in (1, 2)]
    assert query("SELECT count(*) FROM articles WHERE NOT is_excerpt") == [6]
    assert scrape().requests == [f"{NEW_LIST}?page=1"]


@pytest.mark.parametrize(
    ("scope", "message"),
    [
        (Scope(outlets=("Quay Courier", "Quay Curier")), "No new article is from --outlet 'Quay Curier'."),
        (Scope(since=day(30)), "The sources gave no new article since 2024-03-31."),
    ],
)
def test_a_scope_that_matches_nothing_is_said_aloud(web, scrape, caplog, scope, message):
    web.publish(stories([0]))
    scrape(scope, feeds=True, portals=False)
    assert message in caplog.messages


def test_dates_in_the_wrong_order_are_refused():
    with pytest.raises(InputError, match="--since 2024-03-03 is after --until 2024-03-02"):
        Scope(day(2), day(1))
