import tarfile
from dataclasses import replace

import pytest

from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.collect.scrape import parse_again
from tasks.common.settings import OutletSettings
from tests.invented_web import NEW_LIST, RATINGS, Story, list_page, news_page, page, ratings_page, stories, story_page
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


def behind_news_page(web):
    """Publishes a story whose left card links to /news/ferry, and returns that article's own URL."""
    (story,) = web.publish(stories([0]))
    url, story.pieces[0].url = story.pieces[0].url, "/news/ferry"
    web.allsides.serve(story.path, story_page(story))
    return url


def test_a_news_page_leads_to_the_portal_and_is_kept(web, scrape, query):
    url = behind_news_page(web)
    web.allsides.serve("/news/ferry", news_page(url))
    scrape()
    assert scrape(step=parse_again).counts.stored == 0
    assert query("SELECT url, is_excerpt FROM articles WHERE side = 'left'") == [(url, False)]


@pytest.mark.parametrize("failure", [{"status": 500}, {"status": 403}, {"body": page("<main>Oops</main>")}])
def test_a_news_page_that_fails_is_tried_on_a_later_night(web, scrape, query, failure):
    url = behind_news_page(web)
    web.allsides.serve("/news/ferry", **failure)
    scrape()
    ((article_id, *stored),) = query("SELECT article_id, url, is_excerpt FROM articles WHERE side = 'left'")
    assert stored == [None, True]
    web.allsides.serve("/news/ferry", news_page(url))
    assert scrape(retry_after_hours=0).requests == [f"{NEW_LIST}?page=1", "/news/ferry", "/2024/ferry-0-0"]
    assert query("SELECT article_id, url, is_excerpt FROM articles WHERE side = 'left'") == [(article_id, url, False)]


def test_a_page_that_is_no_story_is_retried_and_a_story_without_cards_is_an_event(web, scrape, query):
    odd, bare = stories([0, 1])
    web.publish([odd, replace(bare, pieces=[])])
    web.allsides.serve(odd.path, page("<main><h1>Oops</h1></main>"))
    scrape(portals=False)
    assert query("SELECT title FROM events") == [bare.title]
    assert query("SELECT outcome FROM fetches WHERE kind = 'story' ORDER BY url") == ["not_a_story", "ok"]
    web.allsides.serve(odd.path, story_page(odd))
    scrape(portals=False, retry_after_hours=0)
    assert query("SELECT title, summary, date FROM events ORDER BY 1")[0] == (odd.title, odd.summary, odd.date)


def test_the_ratings_table_rates_the_outlets_of_feeds_and_is_not_read_nightly(web, scrape, query):
    (story,) = stories([0])
    story.pieces = [replace(each, rating=None) for each in story.pieces]
    web.publish([story])
    web.allsides.serve(story.path, story_page(replace(story, pieces=[])))
    web.allsides.serve(RATINGS, ratings_page({"Quay Courier": "lean left", "Tarn Ledger": "mixed"}))
    web.allsides.serve(f"{RATINGS}?page=1", ratings_page({"Harbour Sentinel": "right"}))
    scrape(feeds=True)
    sides = [("Harbour Sentinel", "right"), ("Quay Courier", "left"), ("Tarn Ledger", None)]
    assert query("SELECT outlet, side FROM articles ORDER BY 1") == sides
    assert query("SELECT outlet, side FROM fetch_rates ORDER BY 1") == sides
    assert query("SELECT rating_source FROM outlets WHERE outlet = 'Quay Courier'") == ["AllSides"]
    assert RATINGS not in scrape().requests


def test_a_ratings_table_that_fails_is_retried(web, scrape):
    web.publish(stories([0]))
    web.allsides.serve(RATINGS, status=500)
    scrape(portals=False)
    assert RATINGS in scrape(portals=False, retry_after_hours=0).requests


def test_an_outlet_that_is_found_by_domain_has_its_rating(web, scrape, query):
    (story,) = stories([0])
    story.pieces = [replace(story.pieces[0], outlet="Guest Writer", rating=None, url="https://www.courier.example/a")]
    web.publish([story])
    outlets = {"Quay Courier": OutletSettings("lean right", domains=("courier.example",))}
    scrape(settings=replace(web.settings(portals=False), outlets=outlets))
    assert query("SELECT outlet, rating FROM articles") == [("Quay Courier", "lean right")]


def test_saved_stories_give_the_same_events_served_as_ingested(public_data, web, scrape, query, tmp_path):
    with tarfile.open(public_data / "pages" / "allsides-stories-2025.tar.xz") as archive:
        archive.extractall(tmp_path / "saved", filter="data")
    files = sorted((tmp_path / "saved").rglob("*.html"))
    listed = [Story(f"saved-{number}", "Saved", None, []) for number in range(len(files))]
    for story, file in zip(listed, files, strict=True):
        web.allsides.serve(story.path, file.read_bytes())
    web.allsides.serve(f"{NEW_LIST}?page=1", list_page(listed))

    served = scrape(portals=False).counts
    outcomes = query("SELECT outcome, count(*) FROM fetches WHERE kind = 'story' GROUP BY 1 ORDER BY 1")
    assert outcomes == [("not_a_story", 21), ("ok", 270)]
    with recorded_run(other := Warehouse(tmp_path / "other"), "ingest") as run:
        ingested = ingest_dumps(run, web.settings(), Dumps((str(tmp_path / "saved"),)))
    assert (ingested.stored, ingested.merged, ingested.rejected) == (served.stored, served.merged, 21)
    sql = """SELECT event_id, title, summary, e.date, outlet, rating, headline, text FROM events e
             LEFT JOIN event_articles USING (event_id) LEFT JOIN articles USING (article_id) ORDER BY ALL"""
    assert query(sql) == [tuple(row.values()) for row in other.rows(sql)]
    assert query("SELECT count(*) FROM events") == [270]
