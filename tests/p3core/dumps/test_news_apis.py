"""Invented replies, in the shapes of news APIs and of databases' exports."""

import datetime as dt
import json

import pytest

from p3core.errors import InputError

HEADLINE, TEXT, URL, WHEN = "Gull’s ferry returns", "It sails.\n\nIt is late.", "https://gull.example/a", "2021-03-04"
MARKUP = "<p>It <b>sails</b>.</p><figure>A photo</figure><p>It is late.</p>"
REPLIES = {
    "newsapi": {
        "source": {"id": None, "name": "The Gull"},
        "author": 'By <a href="/oake">Ann Oake</a>, The Gull',
        "title": f"{HEADLINE} | Gull",
        "url": URL,
        "publishedAt": WHEN,
        "content": TEXT,
    },
    "guardian": {
        "webTitle": HEADLINE,
        "webUrl": URL,
        "webPublicationDate": WHEN,
        "fields": {"body": MARKUP, "byline": "Ann Oake", "publication": "The Gull"},
    },
    "wordpress": {
        "title": {"rendered": "Gull&#8217;s ferry returns"},
        "content": {"rendered": MARKUP, "protected": False},
        "link": URL,
        "date": WHEN,
        "site": "The Gull",
        "authors": "['Ann Oake']",
    },
    "event registry": {
        "title": HEADLINE,
        "body": TEXT,
        "url": URL,
        "date": WHEN,
        "source": {"uri": "gull.example", "title": "The Gull"},
        "authors": [{"uri": "oake", "name": "Ann Oake"}],
        "category": [{"uri": "ships", "wgt": 90}],
        "links": [{"title": "Another story"}],
    },
    "mongo": {
        "headline": {"kicker": "Harbour", "name": None, "main": HEADLINE},
        "text": TEXT,
        "url": URL,
        "pub_date": {"$date": {"$numberLong": "1614859200000"}},
        "source": "The Gull",
        "byline": {"person": [], "original": "By Ann Oake"},
    },
}


@pytest.mark.parametrize("name", REPLIES)
def test_each_shape_gives_the_same_article(read, name):
    for reply in (REPLIES[name], {"response": {"status": "ok", "results": [REPLIES[name]]}}):
        [a] = read("a.json", json.dumps(reply))
        assert (a.headline, a.text, a.is_excerpt, a.url) == (HEADLINE, TEXT, False, URL)
        assert (a.outlet, a.authors, a.date) == ("The Gull", "Ann Oake", dt.date(2021, 3, 4))


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ({"content": "It sails at no… [+2310 chars]"}, "It sails at no…"),
        ({"content": "It sails at no... [1862 chars]"}, "It sails at no..."),
        ({"content": "It sails. " * 99 + "And […]"}, "It sails. " * 99 + "And […]"),
        ({"content": "ONLY AVAILABLE IN PAID PLANS", "description": "It sails."}, "It sails."),
        ({"lead_paragraph": "", "abstract": "It sails."}, "It sails."),
        ({"summary": "It sails."}, "It sails."),
    ],
)
def test_less_than_the_body_is_an_excerpt(read, cells, text):
    [article] = read("a.json", json.dumps({"title": "Ferry"} | cells))
    assert (article.text, article.is_excerpt, article.references) == (text, True, {})


def test_what_only_looks_like_an_exporters_addition_stays(read):
    row = {
        "title": "Ferry - Oake's view",
        "text": "If a <b and c> d. " * 40 + "So...",
        "author": "Gull",
        "source": "Gull",
    }
    [article] = read("a.json", json.dumps(row | {"related": [{"title": "Bridge"}]}))
    assert (article.headline, article.text, article.authors, article.outlet) == tuple(row.values())
    assert not article.is_excerpt


def test_errors_and_removed_articles_are_not_stored(read):
    replies = [
        {"articles": [{"title": "Ferry"}, {"title": "[Removed]", "content": "[Removed]"}]},
        {"title": "Too Many Requests", "status": 429, "detail": "Wait a day"},
    ]
    article, removed, error = read("a.jsonl", "\n".join(map(json.dumps, replies)))
    assert article.headline == "Ferry" and "neither" in removed.reason and "error reply: Wait a day" in error.reason
    with pytest.raises(InputError, match="has no rows"):
        read("a.json", '{"status": "ok", "articles": []}')


def test_a_nested_column_can_be_chosen_and_the_unused_ones_are_named(read):
    rows = [{"title": "Ferry", "page": {"words": "It sails.", "n": 1}, "photo": {"w": 1, "h": 2}, "mood": 1}] * 60
    unused = []
    content = json.dumps([*rows, rows[0] | {"late": 1}])
    assert read("a.json", content, {"text": "page.words"}, on_unused=unused.extend)[0].text == "It sails."
    assert unused == ["page.n", "photo.*", "mood", "late"]
