from dataclasses import replace

import pytest

from p3core.errors import SourceError
from tasks.corpus.arrange import arrange_articles
from tests.invented_web import NEW_LIST, feed, page, piece, sample_stories, stories
from warehouse.runs import recorded_run


def test_feeds_alone_give_events_and_pairs_when_allsides_refuses(web, scrape, query, warehouse, caplog):
    published = web.publish(sample_stories()[:3])
    web.refuse(web.allsides)
    night = scrape(feeds=True)
    with recorded_run(warehouse, "arrange") as run:
        arrange_articles(run, web.settings())
    assert (night.lost, night.requests.count(f"{NEW_LIST}?page=1")) == ([], 1)
    assert query("SELECT status, outcome FROM fetches WHERE kind = 'list'") == [(403, "refused")]
    assert "HTTP 403" in caplog.text and "p3 ingest FOLDER" in caplog.text
    events = query(
        "SELECT list_sort(list(headline)) FROM event_articles JOIN articles USING (article_id) GROUP BY event_id"
    )
    assert sorted(events) == sorted(sorted(each.headline for each in story.pieces) for story in published)
    assert query("SELECT count(DISTINCT event_id) FROM headline_pairs") == [3]


def test_every_row_of_a_feed_is_counted(web, scrape, query):
    (story,) = web.publish(stories([0]))
    web.portals["Quay Courier"].serve("/feed", feed([story.pieces[0], piece(1)]))  # the second has no link
    counts = scrape(feeds=True).counts
    assert (counts.read, counts.stored, counts.merged, counts.rejected) == (7, 3, 3, 1)
    assert query("SELECT position, reason FROM rejects") == [(2, "the entry has no http(s) link")]
    assert query("SELECT count(*) FROM fetches WHERE kind = 'article'") == [3]


@pytest.mark.parametrize("broken", ["list", "stories"])
def test_a_run_that_never_had_news_fails_and_keeps_its_ledger(web, scrape, query, caplog, broken):
    for story in web.publish(stories(range(3))):
        web.allsides.serve(story.path if broken == "stories" else f"{NEW_LIST}?page=1", status=403)
    with pytest.raises(SourceError, match="no source gave any news"):
        scrape()
    assert "p3 ingest FOLDER" in caplog.text
    assert query("SELECT status FROM runs") == ["failed"] and query("FROM fetches WHERE outcome = 'refused'")


def test_a_source_that_stops_yielding_degrades_the_run(web, scrape, query):
    web.publish(stories([0]))
    scrape(feeds=True, portals=False)
    web.refuse(web.allsides)
    web.portals["Quay Courier"].serve("/feed", feed([]))
    web.portals["Tarn Ledger"].serve("/feed", page("We have moved"))
    lost = scrape(feeds=True, portals=False).lost
    expected = [("the AllSides list", "refused"), ("Quay Courier", "(empty"), ("Tarn Ledger", "not_a_feed")]
    assert all(name in line and outcome in line for line, (name, outcome) in zip(lost, expected, strict=True))
    assert query("SELECT status FROM runs ORDER BY started_at") == ["completed", "degraded"]


def test_stories_that_no_longer_parse_degrade_the_run(web, scrape):
    web.publish(stories([0]))
    scrape(portals=False)
    for story in web.publish(stories([1, 2, 3])):
        web.allsides.serve(story.path, page("<main><h1>A new design</h1></main>"))
    (line,) = scrape(portals=False).lost
    assert "AllSides stories (not_a_story" in line


def test_a_side_that_stops_giving_texts_degrades_the_run(web, scrape):
    web.publish(stories([0]))
    scrape()
    web.publish(stories([1, 2, 3]))
    web.refuse(web.portals["Quay Courier"])
    assert scrape().lost == ["nothing came from article pages of the left (refused: HTTP 403)"]
    assert scrape(retry_after_hours=0).lost == []


def test_a_paper_that_has_always_refused_degrades_no_run(web, scrape, query, caplog):
    web.publish(stories([0]))
    scrape()
    later = stories([1, 2, 3])
    for story in later:
        story.pieces[0] = replace(story.pieces[0], outlet="Walled Times")
    web.publish(later)
    web.refuse(web.portals["Walled Times"])
    assert scrape().lost == [] and "Nothing came from article pages of the left" in caplog.text
    rates = query("SELECT tried, fetched, usual_fault FROM fetch_rates WHERE outlet = 'Walled Times'")
    assert rates == [(3, 0, "refused")]
