"""The pages written here are invented. Those in the public corpora are read where they lie."""

import datetime as dt
import json
import tarfile
from collections import Counter

import pytest

from p3core.records import UNRATED, BareEvent, OutletRating, Reject
from p3core.scrape.allsides import StoryLink, parse_list, parse_news_page, parse_ratings, parse_story
from p3core.scrape.pages import read_page

TITLE = "Night Ferry Approved"
PORTAL = "https://courier.example/ferry"
SUMMARY = "<p>The council <a href='/x'>voted</a>.</p><p>Outlets\n differed.<br>Written by the AllSides staff. More.</p>"


def page(body):
    return f"<html><head><title>{TITLE} | AllSides</title></head><body>{body}</body></html>".encode()


def card(rating="Lean Left", link=PORTAL):
    return f"""<div><div class="global-bias-label">From the Center</div>
        <a id="News-Item--a" href="{link}"><div>Ferry wins vote</div></a>
        <div><div><p>Quay Courier</p></div>
        <img class="news-source-bias-image" alt="AllSides Media Bias Rating: {rating}"></div>
        <div class="editor-content"><p>One.</p><p>Two...</p></div></div>"""


def astro(cards=None, slug="ferry", date="March 5th, 2024", summary=f'<div class="editor-content">{SUMMARY}</div>'):
    return page(f"""<astro-island props="{{&quot;currentPath&quot;:[0,&quot;/story/{slug}&quot;]}}"></astro-island>
        <main><p><span>Headline Roundup</span> • {date}</p><h1>{TITLE}</h1>{summary}
        <div>{card() if cards is None else cards}</div>
        <a href="/topics/transport">News and Information about Transport</a>
        <div class="news-item"><a id="News-Item--b" href="/news/plums">Frost ruins plums</a></div></main>""")


DRUPAL_HEAD = f"""<h1 class="taxonomy-heading">{TITLE}</h1>
    <h3>Headline Roundup <span class="date-display-single">March 5th, 2024</span></h3>
    <div class="story-id-page-description">{SUMMARY}</div>"""
DRUPAL_CARD = """<div class="news-source">Quay Courier</div>
    <div class="bias-image"><img alt="AllSides Media Bias Rating: Lean Left"></div>
    <div class="news-body"><p>One.</p><p>Two...</p></div>"""
STORIES = {
    "2025": astro(),
    "2022": page(f"""{DRUPAL_HEAD}<div class="page-tags"><a href="/topics/transport">Transport</a></div>
        <div class="featured-coverage"><div class="news-item"><a class="news-title" href="/news/a">Ferry wins vote</a>
        {DRUPAL_CARD}<a class="external-link" href="/web/20240306000000/{PORTAL}">Open</a></div></div>
        <div class="news-item"><a class="news-title">Frost ruins plums</a></div>"""),
    "2018": page(f"""{DRUPAL_HEAD}<div class="feature-thumbs"><div class="news-topic"><a>Transport</a></div>
        <div class="news-title"><a href="{PORTAL}">Ferry wins vote</a></div>{DRUPAL_CARD}</div>"""),
}
RATINGS = page("""<table><tr><td class="source-title"><a>Quay Courier</a></td>
    <td class="views-field-field-bias-image"><a><img alt="AllSides Media Bias Rating: Mixed"></a></td></tr></table>""")


def saved(public_data, name):
    with tarfile.open(public_data / "pages" / f"{name}.tar.xz") as archive:
        return {member.name.split("/")[-1]: archive.extractfile(member).read() for member in archive if member.isfile()}


@pytest.mark.parametrize("era", STORIES)
def test_every_layout_gives_the_same_story(era):
    story = parse_story(STORIES[era], "ferry.html")
    event, (article,) = story.event, story.articles
    assert (event.key, event.title) == ("allsides:2024-03-05:night-ferry-approved", TITLE)
    assert event.summary == "The council voted.\nOutlets differed."
    assert (event.topic, event.date) == ("Transport", dt.date(2024, 3, 5))
    assert (article.headline, article.text, article.is_excerpt) == ("Ferry wins vote", "One.\nTwo...", True)
    assert (article.outlet, article.rating, article.url) == ("Quay Courier", "lean left", PORTAL)
    assert (article.event, article.origin) == (event, "ferry.html")


def test_the_key_ignores_the_slug_but_not_the_day():
    url = "https://www.allsides.com/story/asked"
    kept, fetched = parse_story(astro(), "a.html").event, parse_story(astro(slug="other"), url, url).event
    assert kept.key == fetched.key != parse_story(astro(date="May 1st, 2025"), "b.html").event.key
    assert (kept.url, fetched.url) == ("https://www.allsides.com/story/ferry", url)


def test_ratings_come_from_the_image_not_the_label():
    story = parse_story(astro(card("Mixed") + card("Not Rated") + card("Right") + card("Purple")), "a")
    assert [article.rating for article in story.articles] == [UNRATED, UNRATED, "right", None]


def test_an_excerpt_is_not_taken_for_a_missing_summary():
    assert parse_story(astro(summary=""), "a").event.summary is None


@pytest.mark.parametrize("link", ["/2024/ferry", "", "javascript:void(0)", "http://[broken"])
def test_a_card_with_a_useless_link_has_no_url(link):
    assert parse_story(astro(card(link=link)), "a").articles[0].url is None


@pytest.mark.parametrize("content", [b"", b"\xff\x00", page("<main><p>Oops</p><h1>Headline Roundup</h1></main>")])
def test_other_pages_give_nothing(content):
    assert parse_story(content, "a") is parse_news_page(content) is None
    assert parse_list(content, None) == parse_ratings(content, "a") == []


def test_a_news_page_gives_its_portal_url():
    assert parse_news_page(page(f'<main><a id="Read-Full-Story--a" href="{PORTAL}">Read</a></main>')) == PORTAL


def test_a_list_of_cards_gives_each_story_in_the_main_content_once():
    content = page("""<nav><a href="/story/menu">Menu</a></nav><main>
        <div><a href="/story/ferry">Photo</a><h2><a href="/story/ferry">Ferry</a></h2>
        <a href="/topics/transport">Transport</a><time datetime="2026-01-02">Friday</time></div>
        <div><h2><a href="/story/plums">Plums</a></h2><a href="/story/plums#more">More</a></div></main>""")
    assert parse_list(content, "http://mirror.example/recent-headline-roundups?page=2") == [
        StoryLink("http://mirror.example/story/ferry", "Ferry", dt.date(2026, 1, 2), "Transport"),
        StoryLink("http://mirror.example/story/plums", "Plums"),
    ]


def test_an_archived_list_loses_its_prefix_and_survives_a_damaged_character():
    content = page("""<table><tr><td class="views-field-name">
        <a href="/web/20240306000000/https://www.allsides.com/story/ferry">Ferry~</a></td></tr></table>""")
    links = parse_list(content.replace(b"~", b"\xe2\x80"), "https://web.archive.org/web/2024/https://allsides.com/")
    assert links == [StoryLink("https://www.allsides.com/story/ferry", "Ferry\ufffd")]


def test_read_page_tells_the_kinds_of_page_apart():
    articles = read_page(astro(card() * 2), "crawl.warc", position=7)
    assert [(article.position, article.event.title) for article in articles] == [(7, TITLE)] * 2
    assert read_page(RATINGS, "a") == [OutletRating("a", 1, "Quay Courier", UNRATED)]
    (bare,) = read_page(astro(""), "a")
    assert isinstance(bare, BareEvent) and bare.event.title == TITLE
    text = "The council of Marlow Quay will pay for a night ferry, it said on Tuesday. " * 5
    (reject,) = read_page(page(f"<main><h1>Ferry</h1><p>{text}</p></main>"), "a")
    assert reject.reason == "this AllSides page is neither a story nor a ratings table"
    (article,) = read_page(f"<html><body><h1>Ferry</h1><p>{text}</p></body></html>".encode(), "a", PORTAL, 3)
    assert (article.origin, article.position, article.url, article.text) == ("a", 3, PORTAL, text.strip())
    assert read_page(b"", "a", position=3)[0].reason.startswith("not_html: ")


def test_saved_stories(public_data):
    def letters(text):  # the expected file runs paragraphs together
        return "".join((text or "").split())

    pages, keys = saved(public_data, "allsides-stories-2025"), set()
    with (public_data / "pages" / "allsides-stories-2025.expected.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        content, true = pages[row["file"]], row["story"]
        if not true:
            assert read_page(content, "a") == [
                Reject("a", 1, "this AllSides page is neither a story nor a ratings table")
            ]
            continue
        story = parse_story(content, row["file"])
        keys.add(story.event.key)
        assert (story.event.title, str(story.event.date)) == (true["title"], true["date"])
        summary, true_summary = letters(story.event.summary), letters(true["summary"])
        assert true_summary.startswith(summary) and "AllSidesstaff" not in summary
        assert true_summary[len(summary) :][:9] in ("", "Writtenby", "Revisedby", "Thissumma")
        for article, cited in zip(story.articles, true["cards"], strict=True):
            assert (article.outlet, article.rating) == (cited["outlet"], cited["rating"].lower())
            assert (article.headline, letters(article.text)) == (cited["headline"], letters(cited["excerpt"]))
            assert article.url == (cited["url"] if cited["url"].startswith("http") else None)
    assert (len(rows), len(keys)) == (291, 270)


def test_saved_lists(public_data):
    pages = saved(public_data, "allsides-lists-2022-2025")
    assert len(pages) == 45
    for content in pages.values():
        links = parse_list(content, None)
        assert len(links) == content.count(b'<td class="views-field views-field-name') > 0
        assert sum(link.date is not None for link in links) == content.count(b"date-display-single")
        assert all(link.title and link.url.startswith("https://www.allsides.com/story/") for link in links)
    assert "a list of stories" in read_page(content, "a")[0].reason


def test_saved_older_pages(public_data):
    pages = saved(public_data, "allsides-older")
    story = parse_story(pages.pop("story_2020-12.html"), "a")
    assert story.event.date == dt.date(2020, 12, 15) and story.event.summary and story.event.topic
    assert [article.rating for article in story.articles][:2] == ["left", "lean right"]
    assert [bool(article.text and article.url) for article in story.articles] == [True] * 3
    tables = [read_page(pages[name], name) for name in sorted(pages)]
    assert [len(table) for table in tables] == [20, 432, 656]
    counts = Counter(row.rating for row in tables[2])
    assert counts == {"left": 92, "lean left": 147, "center": 269, "lean right": 62, "right": 75, UNRATED: 11}
