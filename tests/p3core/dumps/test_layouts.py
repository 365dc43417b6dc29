import datetime as dt
import json
from collections import Counter

import pytest

from p3core.dumps import read_dump
from p3core.errors import InputError
from p3core.records import Article, Event

DAY = dt.date(2021, 3, 4)


def test_neus_gives_an_excerpt_per_side(read):
    news = {
        side: {"stance_specific": f"lean {side}", "newsTitle": side, "newBody": ["One.", "Two."], "newsLink": "u"}
        for side in ("left", "right")
    }
    row = {"id": 9, "issue": "Ferry", "link": "/ferry", "date": "2021-03-04T23:00:00-07:00", "roundup": ["A.", "B."]}
    left, right = read("a.jsonl", json.dumps(row | {"news": news}))
    assert (left.rating, left.text, left.is_excerpt, left.url) == ("lean left", "One.\nTwo.", True, "u")
    assert left.event == right.event == Event("9", "Ferry", "A.\nB.", None, DAY, "/ferry")


def test_webis_prefers_the_original(read):
    header = "story_id,bias,title,body,source,original_title,original_body\n"
    articles = read("a.csv", header + "0,From the Left,t,b,Gull,T,B\n0,From the Right,t,b,Tern,,\n")
    assert [(a.headline, a.text, a.is_excerpt, a.rating, a.event.key) for a in articles] == [
        ("T", "B", False, "left", "0"),
        ("t", "b", True, "right", "0"),
    ]


def test_events_without_an_id_are_keyed_by_title_and_date(read):
    [qbias] = read("a.csv", ",title,tags,heading,source,text,bias_rating,\n0,Ferry,[],It sails,Gull,Words,left,\n")
    assert (qbias.id, qbias.headline, qbias.is_excerpt, qbias.event.key) == ("0", "It sails", True, "Ferry")
    assert read("a.csv", "event title,date,text\nFerry,2021-03-04,Words")[0].event.key == "Ferry 2021-03-04"


def test_bignews_has_its_rating_in_the_file_name(read):
    rows = json.dumps([{"title": "T", "text": ["One.", "Two."], "date": "", "url": "u", "source": "s", "html": ""}])
    [article] = read("BIGNEWSBLN_right.json", rows)
    assert (article.rating, article.text) == ("right", "One.\nTwo.")
    assert read("all_right.json", rows)[0].rating is None


def test_numbers_are_ratings_only_where_the_layout_says(read):
    [baly] = read("a.csv", "source,source_url,title,content_original,bias,date\ns,u,T,Words,2,3/4/21")
    assert (baly.rating, baly.date) == ("right", DAY)
    assert "rating '2' is not" in read("a.csv", "text,bias\nWords,2")[0].reason
    assert read("a.csv", "text,label\nWords,2")[0].rating is None
    assert read("a.csv", "text,label\nWords,Centre")[0].rating == "center"


def test_references_by_source(read):
    [cnndm] = read("a.jsonl", '{"article": "A", "highlights": "H", "gpt35_summary": "G"}')
    assert cnndm.references == {"reference": "H", "gpt-3.5": "G"}
    [judged] = read("a.jsonl", '{"document": "A", "summary": "S", "system": "BART", "is_faithful": false}')
    assert (judged.text, judged.references) == ("A", {})


def test_ratings_table(read):
    rows = "Name,Rating,Website\nGull,Left-Center,https://www.gull.example/\nA. Oake,Mixed,gull.example/by/oake\n"
    assert [(r.outlet, r.rating, r.domain) for r in read("a.csv", rows)] == [
        ("Gull", "lean left", "gull.example"),
        ("A. Oake", "none", None),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "outlet,rating,founded,owner\nGull,left-center,1901,Oake and Sons\nTern,extreme right,1950,A trust\n",
        "name,bias,description\nGull,Skews Left,A daily paper of the harbour towns\nTern,Right Bias,A weekly\n",
        "site_name,bias_rating,bias,visits\nGull,-12.5,lean left,100\nTern,30.1,right,50\n",
    ],
)
def test_a_ratings_table_may_have_other_columns(read, content):
    assert [(r.outlet, r.rating) for r in read("a.csv", content)] == [("Gull", "lean left"), ("Tern", "right")]


def test_a_description_that_is_chosen_as_the_text_is_an_articles(read):
    content = "outlet,rating,description\nGull,left,It sails.\nTern,right,It sinks.\n"
    assert [article.text for article in read("a.csv", content, {"text": "description"})] == ["It sails.", "It sinks."]


@pytest.mark.parametrize(
    "content",
    [
        "outlet,rating,wording\nGull,left,The ferry is back in the bay\nTern,right,The ferry is late once more today\n",
        "outlet,rating,slug\nGull,left,ferry\nGull,left,bridge\n",
        "url,bias\nhttps://gull.example/ferry,left\nhttps://tern.example/bridge,right\n",
    ],
)
def test_articles_never_pass_for_a_ratings_table(read, content):
    with pytest.raises(InputError, match="has no column of text"):
        read("a.csv", content)


def test_babe_has_sentences_and_their_outlets_side(read):
    [sentence] = read(
        "a.csv", "text;news_link;outlet;type;label_opinion\nIt sails.;https://gull.example/a;Gull;left;No"
    )
    assert (sentence.rating, sentence.url, sentence.is_sentence) == ("left", "https://gull.example/a", True)


@pytest.mark.parametrize(("delimiter", "end"), [("\t", ""), (";", "|"), ("\t", "|a note")])
def test_mind_needs_no_header(read, delimiter, end):
    rows = [
        f"N{n}|news|article|Ferry {n}, late|It sails.|https://gull.example/{n}|[1, 2, 3, 4, 5, 6, 7, 8]|[]"
        for n in (1, 2)
    ]
    articles = read("news.tsv", "\n".join(row + end for row in rows).replace("|", delimiter))
    assert [(a.id, a.position, a.headline, a.text, a.is_excerpt) for a in articles] == [
        (f"N{n}", n, f"Ferry {n}, late", "It sails.", True) for n in (1, 2)
    ]


@pytest.mark.parametrize(
    ("path", "layouts", "counts", "n_rated"),
    [
        ("allsides-events.jsonl.gz", ["allsides-events"], {"Article": 6052}, 6052),
        ("articles", ["baly"], {"Article": 30076}, 30076),
        ("outlet-ratings-2022.csv", ["allsides-ratings"], {"OutletRating": 1279}, 0),
        ("dumps", ["baly", "neus", "qbias", "webis"], {"Article": 1629, "Reject": 1}, 1629),
        ("summaries", ["cnndm", "factuality", "xsum"], {"Article": 3000}, 0),
        ("human-labelled/moka.jsonl.gz", ["moka"], {"Article": 474}, 0),
        ("human-labelled/basil.tar.xz", ["basil", "basil-annotations"], {"Article": 300}, 0),
    ],
)
def test_public_corpora(public_data, path, layouts, counts, n_rated):
    detected = []
    records = list(read_dump(str(public_data / path), on_layout=detected.append))
    assert sorted({found.layout for found in detected}) == layouts
    assert Counter(type(record).__name__ for record in records) == counts
    assert sum(isinstance(record, Article) and record.rating is not None for record in records) == n_rated
