import json
from dataclasses import replace

import pytest

from p3core.errors import InputError
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.collect.scrape import parse_again
from tests.invented_web import FIRST_DAY, NEW_LIST, Story, article_markup, page, piece, portal_page, prose, stories
from warehouse.runs import recorded_run

LEFT = "/2024/ferry-0-0"


def publish_each(web, make_site, names):
    """A story with an article for each name, each on a host of its own, which serves nothing yet."""
    web.portals |= {name: make_site() for name in names}
    pieces = {name: replace(piece(n), url=web.portals[name].url("/2024/a")) for n, name in enumerate(names)}
    web.publish([Story("ferry", "Ferry", FIRST_DAY, list(pieces.values()))])
    return pieces


def test_a_faulty_page_is_recorded_and_leaves_the_excerpt(web, make_site, scrape, query):
    expected = {"teaser": "teaser", "consent": "consent_page", "interstitial": "interstitial", "gone": "home_page"}
    expected |= {"video": "no_body", "live": "no_body", "pause": "rate_limited", "loop": "too_many_redirects"}
    expected |= {"chain": "http_error", "trickle": "timeout", "other": "wrong_article"}
    pieces, sites = publish_each(web, make_site, expected), web.portals
    blurbs = {name: replace(each, paragraphs=each.paragraphs[:2]) for name, each in pieces.items()}
    frost = [f"Growers in valley {n} lost most of their plums to frost, and insurers refuse claims." for n in range(9)]
    blurbs["teaser"].paragraphs.append("But the treasurer said that…")
    bodies = {
        "teaser": portal_page(blurbs["teaser"]),
        "consent": page(prose(["We and our partners use cookies. Accept all to go on."]), "Before you continue"),
        "interstitial": page(prose(["You are being redirected to the article."]), "Redirecting"),
        "video": portal_page(blurbs["video"], **{"@type": "VideoObject"}),
        "live": portal_page(blurbs["live"], **{"@type": "LiveBlogPosting"}),
        "other": portal_page(replace(piece(0), headline="Frost ruins plums", paragraphs=frost)),
    }
    for name, body in bodies.items():
        sites[name].serve("/2024/a", body)
    sites["gone"].redirect("/2024/a", sites["gone"].serve("/", page(prose(frost))))
    sites["pause"].serve("/2024/a", status=503, headers={"Retry-After": "86400"})
    sites["loop"].redirect("/2024/a", "/2024/a", 301)
    sites["chain"].redirect("/2024/a", sites["chain"].serve("/b", status=503), 301)
    sites["trickle"].route("/2024/a", lambda handler: handler.trickle(b"HTTP/1.0 200 OK\r\n\r\n"))
    settings = web.settings()

    scrape(settings=replace(settings, fetch=replace(settings.fetch, timeout_s=1.5)))

    outcomes = dict(query("SELECT url, outcome FROM fetches WHERE kind = 'article'"))
    assert {name: outcomes[each.url] for name, each in pieces.items()} == expected
    stored = query("SELECT url, text, is_excerpt FROM articles")
    assert sorted(stored) == sorted((each.url, each.paragraphs[0], True) for each in pieces.values())


def test_a_page_that_can_be_repaired_gives_its_whole_article(web, make_site, scrape, query):
    pieces = publish_each(web, make_site, ["latin", "byline", "several", "sections"])
    latin, byline, several, sections = pieces.values()
    latin.paragraphs.append("Señora Muñoz, who runs the café on the pier, called it a good deal at £4 a crossing.")
    frost = replace(piece(9), headline="Frost ruins plums", paragraphs=["Growers lost plums to frost. " * 9] * 6)
    halves = (f'<div><div class="body">{prose(sections.paragraphs[n : n + 4])}</div></div>' for n in (0, 4))
    author = {"@type": "Person", "name": "<a href='/ines'>Ines Varga</a>, Quay Courier"}
    bodies = {
        "latin": portal_page(latin).encode("latin-1"),
        "byline": portal_page(byline, author=author, dateModified="2024-01-01"),
        "several": portal_page(several, article_markup(frost) + article_markup(several)),
        "sections": portal_page(sections, f"<article>{'<aside>Advertisement</aside>'.join(halves)}</article>"),
    }
    for name, body in bodies.items():
        web.portals[name].serve("/2024/a", body)
    scrape()
    expected = [(each.url, "\n".join(each.paragraphs), "Ines Varga", each.date) for each in pieces.values()]
    assert sorted(query("SELECT url, text, authors, date FROM articles")) == sorted(expected)


def test_variants_of_a_url_are_one_article_and_one_request(web, scrape, query):
    (first,) = web.publish(stories([0]))
    scrape(portals=False)
    left = first.pieces[0]
    variants = [replace(left, url=left.url + ending) for ending in ("", "/amp", "?utm_source=feed")]
    web.publish([Story("again", "Ferry again", left.date.replace(day=9), variants)])
    night = scrape()
    assert [path for path in night.requests if path.startswith("/2024/")] == [LEFT]
    assert (night.counts.stored, night.counts.updated, night.counts.merged) == (0, 1, 2)
    assert query("SELECT url, is_excerpt FROM articles WHERE side = 'left'") == [(left.url, False)]


def test_a_failure_is_retried_on_later_nights_until_it_passes_or_has_no_attempts_left(web, scrape, query):
    (story,) = web.publish(stories([0]))
    for number, (each, status) in enumerate(zip(story.pieces, (500, 404, 403), strict=True)):
        web.portals[each.outlet].serve(f"/2024/ferry-0-{number}", status=status)
    scrape(retry_after_hours=0)
    assert scrape().requests == [f"{NEW_LIST}?page=1"]  # too soon
    web.portals["Quay Courier"].serve(LEFT, portal_page(story.pieces[0]))
    nights = [scrape(retry_after_hours=0) for _ in range(3)]
    assert [night.requests[1:] for night in nights] == [[LEFT, "/2024/ferry-0-2"], ["/2024/ferry-0-2"], []]
    assert [night.lost for night in nights] == [[]] * 3
    rows = query("SELECT side, is_excerpt FROM articles JOIN event_articles USING (article_id) ORDER BY 1")
    assert rows == [("center", True), ("left", False), ("right", True)]


def test_texts_carry_the_signals_of_the_site_that_they_came_from(web, scrape, query):
    web.publish(stories([0]))
    web.allsides.serve("/robots.txt", "User-agent: *\nContent-Signal: ai-train=no, ai-input=no")
    web.portals["Quay Courier"].serve("/robots.txt", "User-agent: *\nContent-Signal: ai-train=no")
    web.portals["Tarn Ledger"].serve("/robots.txt", "User-agent: *\nDisallow: /")
    sql = "SELECT side, is_excerpt, may_train, may_input FROM articles ORDER BY 1"
    expected = [("center", True, False, False), ("left", False, False, True), ("right", False, True, True)]
    for options in ({}, {"step": parse_again}):
        scrape(**options)
        assert query(sql) == expected
        assert query("SELECT may_train, may_input FROM events") == [(False, False)]


def test_links_and_redirects_reach_only_the_private_hosts_that_are_configured(web, make_site, scrape, query):
    private, (story,) = make_site(), stories([0])
    story.pieces[0].url = private.serve("/linked", portal_page(story.pieces[0]))
    web.publish([story])
    web.portals["Tarn Ledger"].redirect("/2024/ferry-0-1", private.serve("/led", portal_page(story.pieces[1])))
    settings = web.settings(feeds=True)
    scrape(settings=replace(settings, fetch=replace(settings.fetch, allowed_hosts=())))  # the feeds name the hosts
    outcomes = query("SELECT side, outcome FROM fetches WHERE kind = 'article' ORDER BY 1")
    assert outcomes == [("center", "private_address"), ("left", "private_address"), ("right", "ok")]
    assert private.paths == []


def test_pages_are_kept_compressed_and_parsed_again_without_a_request(web, scrape, query, warehouse):
    (story,) = web.publish(stories([0]))
    served = portal_page(story.pieces[0]) + "<!-- menu -->" * 50_000
    web.portals["Quay Courier"].serve(LEFT, served)
    scrape()
    assert query("SELECT content FROM stored_pages WHERE url = ?", story.pieces[0].url) == [served.encode()]
    assert sum(file.stat().st_size for file in warehouse.folder.rglob("pages.parquet")) < len(served) / 10
    texts = query("SELECT article_id, headline, text FROM articles ORDER BY 1")
    with recorded_run(warehouse, "test") as run, run.batch() as batch:  # as a worse parser would have left them
        rows = warehouse.rows("SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles")
        batch.add("articles", [row | {"text": "Share this", "text_hash": "0"} for row in rows])
    night = scrape(step=parse_again)
    assert (night.requests, night.counts.stored) == ([], 0)
    assert query("SELECT article_id, headline, text FROM articles ORDER BY 1") == texts


def test_the_excerpts_of_a_dump_are_completed_only_when_asked(web, scrape, query, warehouse, tmp_path):
    left = web.publish(stories([0]))[0].pieces[0]
    row = {"url": left.url, "headline": left.headline, "text": left.paragraphs[0], "is_excerpt": True, "rating": "left"}
    (dump := tmp_path / "news.jsonl").write_text(json.dumps(row))
    with recorded_run(warehouse, "ingest") as run:
        ingest_dumps(run, web.settings(), Dumps((str(dump),)))
    with pytest.raises(InputError, match="nothing to scrape"):
        scrape(allsides=False)
    assert scrape(allsides=False, excerpts=True).requests == [LEFT]
    assert query("SELECT text, is_excerpt, side FROM articles") == [("\n".join(left.paragraphs), False, "left")]
    assert scrape(allsides=False, excerpts=True).requests == []


def test_options_that_could_do_nothing_are_refused(scrape):
    with pytest.raises(InputError, match="portals = false"):
        scrape(excerpts=True, portals=False)
    with pytest.raises(InputError, match="holds no pages"):
        scrape(step=parse_again)
