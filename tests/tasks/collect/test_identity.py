"""The rule of docs/corpus.md: when records are one article or event, and what a later copy changes."""

import datetime as dt

import pytest

import tasks.collect.intake
from p3core.events import Item
from p3core.events.describe import describe
from p3core.text.hashing import text_digest
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.collect.outlets import apply_ratings, report_own_labels
from tasks.common.settings import OutletSettings, Settings
from tasks.corpus.group import group_events
from tasks.corpus.splits import split_articles
from tasks.upkeep.forget import articles_named, forget, request_for
from tasks.upkeep.mend import mend
from tests.news import ARTICLE, prose, row, write_jsonl
from warehouse.files import twin
from warehouse.runs import Run

SIDES = ("left", "center", "right")
BOT_CHECK = (
    "We've detected unusual activity from your computer network. To continue, please click the box below to let us "
    "know you're not a robot. Please make sure your browser supports JavaScript and cookies and that you are not "
    "blocking them from loading. For inquiries related to this message please contact our support team and provide "
    "the reference ID below."
)


def ingest(warehouse, rows, name="news.jsonl"):
    """Only the step itself, which is quicker than a run."""
    warehouse.create()
    return ingest_dumps(Run(warehouse), Settings(), Dumps((str(write_jsonl(warehouse.folder.parent / name, rows)),)))


def values(warehouse, sql):
    return [tuple(each.values()) if len(each) > 1 else next(iter(each.values())) for each in warehouse.rows(sql)]


def tally(counts):
    return {name: n for name, n in vars(counts).items() if n and isinstance(n, int)}


def event_sizes(warehouse):
    return values(
        warehouse,
        "SELECT count(article_id) FROM events LEFT JOIN event_articles USING (event_id) GROUP BY event_id ORDER BY 1",
    )


def add(warehouse, **tables):
    with Run(warehouse).batch() as batch:
        for table, rows in tables.items():
            batch.add(table, rows)


@pytest.mark.parametrize("name", ["news.jsonl", "fixed.jsonl"])
def test_a_correction_applies_and_what_was_made_from_the_old_text_is_not_current(warehouse, name):
    old, new = row(1), row(1, text=prose("new"), headline="Another headline", rating="right", date="2024-03-04")
    ingest(warehouse, [old])
    (article_id,) = values(warehouse, "SELECT article_id FROM articles")
    made = {"article_id": article_id, "summary": "Of the old text."}
    summary = made | {"output_id": "o", "method": "lead", "input_hash": text_digest(old["text"])}
    add(warehouse, summaries=[summary], reference_summaries=[made | {"source": "prompted:model"}])
    assert len(warehouse.rows("FROM summaries")) == 1

    assert tally(ingest(warehouse, [new], name)) == {"updated": 1}

    assert values(warehouse, "SELECT article_id, text, headline, rating, date FROM articles") == [
        (article_id, new["text"], new["headline"], "right", dt.date(2024, 3, 4))
    ]
    assert warehouse.rows("FROM summaries") == warehouse.rows("FROM reference_summaries") == []
    assert values(warehouse, "SELECT rating FROM outlets") == ["right"]
    replaced = dict(values(warehouse, "SELECT field, value FROM set_aside WHERE reason = 'corrected'"))
    assert replaced == {field: old[field] for field in ("text", "headline", "rating", "date")}


def test_an_old_dump_does_not_undo_a_correction_but_the_correcting_file_can(warehouse):
    ingest(warehouse, [row(1)], "old.jsonl")
    ingest(warehouse, [row(1, text=prose("new"))], "fixed.jsonl")
    assert tally(ingest(warehouse, [row(1)], "old.jsonl")) == {"conflicts": 1}
    assert values(warehouse, "SELECT text FROM articles") == [prose("new")]
    assert tally(ingest(warehouse, [row(1)], "fixed.jsonl")) == {"updated": 1}
    assert values(warehouse, "SELECT text FROM articles") == [row(1)["text"]]


@pytest.mark.parametrize("chunk_rows", [1, 100])
def test_of_one_files_rows_the_first_stands_and_the_other_is_kept(warehouse, monkeypatch, chunk_rows):
    monkeypatch.setattr(tasks.collect.intake, "CHUNK_ROWS", chunk_rows)
    rows = [
        row(1),
        row(1, text=prose("other"), rating="center"),
        row(1, text="Its opening", is_excerpt=True, authors="Ada"),
    ]
    counts = ingest(warehouse, rows)
    assert tally(counts) == {"stored": 1, "conflicts": 1, "updated": 1}
    assert "news.jsonl row 2: has a different rating, text" in str(counts.first_conflicts[0])
    assert values(warehouse, "SELECT text, rating, authors FROM articles") == [(row(1)["text"], "left", "Ada")]
    kept = values(warehouse, "SELECT value, reason, position FROM set_aside ORDER BY field")
    assert kept == [("center", "conflict", 2), (prose("other"), "conflict", 2)]
    before = warehouse.batches()
    assert tally(ingest(warehouse, rows)) == {"merged": 2, "conflicts": 1}
    assert warehouse.batches() == before


BRIEFING = {"headline": "Morning Briefing", "text": "What you need to know today.", "is_excerpt": True}
ONE_URL = "https://left.example/latest"
SENTENCE = {"url": ONE_URL, "headline": None, "date": None}
TWO_ARTICLES = {
    "routes": [row(n, url=f"https://left.example/news/#/story/{n}") for n in (1, 2)],
    "a reused address": [row(1, url=ONE_URL), row(2, url=ONE_URL, date="2024-04-01")],
    "a reused address and headline": [row(1), row(1, text=prose("April"), date="2024-04-01")],
    "two outlets at one address": [row(1, url=ONE_URL), row(1, "right", url=ONE_URL)],
    "a series": [row(1, **BRIEFING), row(2, **BRIEFING, date="2024-03-02")],
    "a series without addresses": [row(n, **BRIEFING, url=None, date=f"2024-03-0{n}") for n in (1, 2)],
    "a wire story under one headline": [row(1, side, headline="One headline", text=ARTICLE) for side in SIDES[:2]],
    "sentences": [row(n, **SENTENCE, text=prose(n, sentences=2)) for n in (1, 2)],
    "ids that restart": [row(n, url=None, id=1) for n in (1, 2)],
}
ONE_ARTICLE = {
    "a channel": [row(1), row(1, url="https://left.example/1?ref=rss", text="Its opening", is_excerpt=True)],
    "a writer and a paper": [row(1), row(1, outlet="Ada Quill")],
    "no outlet": [row(1), row(1, outlet=None, headline="Changed")],
    "retitled and moved": [
        row(1, text=ARTICLE, headline="County raises minimum wage"),
        row(2, text=ARTICLE, headline="Business owners weigh lawsuit"),
    ],
    "a date that was a year off": [row(1), row(1, date="2025-03-01")],
    "no address, another text": [row(1, url=None), row(1, url=None, text=prose("new"))],
    "no address, another headline": [row(1, url=None), row(1, url=None, headline="Changed")],
    "no address, one id": [
        row(1, url=None, id=7),
        row(1, url=None, id=7, headline="New", text=row(1)["text"] + " More."),
    ],
}


def side_by_side(cases):
    """The first and the second row of every case, each case on sites and under outlets of its own."""

    def moved(each, number, case):
        outlet, url = each["outlet"], each["url"]
        return each | {
            "outlet": outlet and f"{outlet} {number}",
            "url": url and url.replace("//", f"//s{number}."),
            "text": each["text"] and f"Case {number}. {each['text']}",
            "topic": case,
        }

    return [[moved(cases[case][place], number, case) for number, case in enumerate(cases)] for place in (0, 1)]


def articles_by_case(warehouse):
    return dict(values(warehouse, "SELECT topic, count(*) FROM articles GROUP BY 1"))


def test_different_articles_stay_apart(warehouse):
    first, second = side_by_side(TWO_ARTICLES)
    ingest(warehouse, first, "first.jsonl")
    ingest(warehouse, second, "second.jsonl")
    assert articles_by_case(warehouse) == dict.fromkeys(TWO_ARTICLES, 2)
    assert tally(ingest(warehouse, second + first, "both.jsonl")) == {"merged": 2 * len(first)}


def test_different_articles_of_one_file_stay_apart(warehouse):
    cases = TWO_ARTICLES | {"a daily page": [row(n, url=ONE_URL, date=f"2024-05-0{n}") for n in (3, 4)]}
    first, second = side_by_side(cases)
    ingest(warehouse, first + second)
    assert articles_by_case(warehouse) == dict.fromkeys(cases, 2)


def test_copies_of_one_article_are_stored_once(warehouse):
    for name, rows in zip(("first.jsonl", "second.jsonl"), side_by_side(ONE_ARTICLE), strict=True):
        ingest(warehouse, rows, name)
    assert articles_by_case(warehouse) == dict.fromkeys(ONE_ARTICLE, 1)
    assert warehouse.rows("FROM articles WHERE is_excerpt OR outlet LIKE '%.example'") == []


def test_each_outlet_keeps_its_headline_of_a_wire_story_in_one_split(warehouse):
    rows = [row(n, side, text=prose(("wire", n))) for n in range(20) for side in SIDES]
    ingest(warehouse, rows[::3], "left.jsonl")
    split_articles(Run(warehouse))
    ingest(warehouse, rows)
    split_articles(Run(warehouse))
    assert sorted(values(warehouse, "SELECT headline FROM articles")) == sorted(each["headline"] for each in rows)
    assert values(warehouse, "SELECT count(DISTINCT split) FROM articles GROUP BY text") == [1] * 20


@pytest.mark.parametrize("notice", [BOT_CHECK, prose("a notice in words that p3 does not know", sentences=5)])
def test_a_notice_is_no_text(warehouse, notice):
    rows = [row(n, text=notice) for n in range(5)]
    for expected in ({"stored": 5}, {"merged": 5}):
        assert tally(ingest(warehouse, rows)) == expected
        assert values(warehouse, "SELECT count(DISTINCT headline), count(text) FROM articles") == [(5, 0)]
    assert values(warehouse, "SELECT value FROM set_aside WHERE reason = 'notice'") == [notice] * 5


def test_a_notice_replaces_no_text_and_a_report_on_notices_is_an_article(warehouse):
    report = "Regulators fined a shop whose site uses cookies to follow visitors. The shop said that it would appeal."
    ingest(warehouse, [row(1), row(2, text=report, headline="Shop fined over cookies")])
    counts = ingest(warehouse, [row(1, text=BOT_CHECK), row(3, text=BOT_CHECK, headline="Are you a robot?")])
    assert tally(counts) == {"merged": 1, "rejected": 1}
    assert values(warehouse, "SELECT text FROM articles ORDER BY url") == [row(1)["text"], report]


def month(first, date):
    return [row(first + n, side, event_id=key, date=date) for n, key in enumerate(["1", "ev-2"]) for side in SIDES]


@pytest.mark.parametrize(
    ("names", "date"), [(("jan/news.jsonl", "jun/news.jsonl"), "2024-01-09"), (("news.jsonl",) * 2, "2024-06-09")]
)
def test_ids_of_untitled_events_belong_to_their_file(warehouse, tmp_path, names, date):
    for name, rows in zip(names, (month(0, "2024-01-09"), month(10, date)), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        ingest(warehouse, rows, name)
    assert event_sizes(warehouse) == [3] * 4
    ingest(warehouse, [row(20, event_id="1", date=date), *month(10, date)], "grown.jsonl")
    assert event_sizes(warehouse) == [3, 3, 3, 4]


def test_the_parts_of_one_dump_share_their_events(warehouse, tmp_path):
    parts = [write_jsonl(tmp_path / f"{side}.jsonl", [row(1, side, event_id="ev-2")]) for side in SIDES]
    warehouse.create()
    ingest_dumps(Run(warehouse), Settings(), Dumps(tuple(map(str, parts))))
    assert event_sizes(warehouse) == [3]


def test_a_correction_moves_an_article_to_another_event_and_mends_a_title(warehouse):
    def dump(second, title):
        titles = {"a": "Flood", "b": title}
        return [row(n, event_id=key, event_title=titles[key]) for n, key in enumerate(["a", second, "b"])]

    ingest(warehouse, dump("a", "Eletcion"), "old.jsonl")
    assert tally(ingest(warehouse, dump("b", "Election"), "fixed.jsonl")) == {"merged": 1, "updated": 2}
    ingest(warehouse, dump("a", "Eletcion"), "old.jsonl")
    sql = "SELECT event_title FROM event_sides ORDER BY url"
    assert values(warehouse, sql) == ["Flood", "Election", "Election"]


def test_a_corrected_article_leaves_the_event_that_its_old_words_gave_it(warehouse):
    ingest(warehouse, [row(1), row(2)])
    members = [{"event_id": "e", "article_id": each} for each in values(warehouse, "SELECT article_id FROM articles")]
    event = {"event_id": "e", "title": row(1)["headline"], "origin": "grouping"}
    add(warehouse, events=[event], event_articles=members)
    ingest(warehouse, [row(1, headline="Changed")])
    assert (event_sizes(warehouse), values(warehouse, "SELECT title FROM events")) == ([1], [row(2)["headline"]])
    ingest(warehouse, [row(2, headline="Changed too")])
    assert event_sizes(warehouse) == []


def test_the_pairs_of_a_large_event_grow_with_its_articles(warehouse):
    large = [row(n, side, text=None, event="2020 election") for n in range(200) for side in SIDES]
    small = [row(n, side, text=None, event="Flood") for n in range(200, 208) for side in SIDES]
    ingest(warehouse, large + small)
    sql = """SELECT count(*), count(DISTINCT left_article_id), count(DISTINCT right_article_id)
             FROM headline_pairs GROUP BY event_id ORDER BY 1"""
    assert values(warehouse, sql) == [(64, 8, 8), (1600, 200, 200)]


def test_a_ratings_table_counts_its_updates_and_conflicts(warehouse):
    ingest(warehouse, [{"outlet": "Quill", "rating": "left"}, {"outlet": "Ledger", "rating": "left"}])
    rows = [
        {"outlet": name, "rating": side} for name, side in [("Quill", "right"), ("Quill", "center"), ("Ledger", "left")]
    ]
    assert tally(ingest(warehouse, rows)) == {"updated": 1, "conflicts": 1, "merged": 1}
    assert values(warehouse, "SELECT rating FROM outlets ORDER BY outlet") == ["left", "right"]
    assert values(warehouse, "SELECT reason FROM rejects") == [
        "rates Quill as center, and an earlier row's right stands"
    ]


def test_ratings_in_the_settings_apply_without_an_ingest(warehouse, caplog):
    ingest(warehouse, [row(1), row(2, rating=None), row(3, outlet=None, rating=None, url="https://quill.example/a")])
    outlets = {"Left Herald": OutletSettings("center"), "Quill": OutletSettings("right", domains=("quill.example",))}
    apply_ratings(Run(warehouse), Settings(outlets=outlets))
    report_own_labels(warehouse, Settings(outlets=outlets))
    assert values(warehouse, "SELECT rating FROM articles ORDER BY url") == ["left", "center", "right"]
    assert "rates Left Herald as center, but 1 of its articles keep their dump's label, left" in caplog.text


def lose(warehouse, table):
    for file in warehouse.files(table, warehouse.batches()):
        file.unlink()
        (twin(file.parent) / file.name).unlink()
    mend(warehouse)


def test_articles_are_found_without_their_aliases_which_the_next_ingest_writes_again(warehouse):
    rows = [row(1, url=ONE_URL), row(2, url=ONE_URL, date="2024-06-01"), row(3)]
    ingest(warehouse, rows)
    aliases = values(warehouse, "SELECT alias, target_id FROM stored_aliases ORDER BY ALL")
    lose(warehouse, "aliases")
    assert len(articles_named(warehouse, request_for(warehouse, Settings(), [], [ONE_URL]))) == 2
    assert tally(ingest(warehouse, rows)) == {"merged": 3}
    assert values(warehouse, "SELECT alias, target_id FROM stored_aliases ORDER BY ALL") == aliases


def test_forgetting_an_article_takes_its_old_values_and_spares_its_lookalikes(warehouse):
    rows = [row(1, text=ARTICLE), row(1, "right", text=ARTICLE), row(2, **BRIEFING)]
    ingest(warehouse, [*rows, row(1, text="An overruled text.")])
    urls = [rows[0]["url"] + "?ref=rss", rows[2]["url"]]
    assert forget(Run(warehouse), request_for(warehouse, Settings(), [], urls)) == 2
    assert warehouse.rows("FROM set_aside") == []
    lose(warehouse, "articles")
    assert tally(ingest(warehouse, [*rows, row(3, **BRIEFING, date="2024-03-02")])) == {"rejected": 2, "stored": 2}


def test_a_corrected_article_that_founded_an_event_does_not_found_it_again(warehouse):
    ingest(warehouse, [row(n, date=None) for n in (1, 2)])
    first, second = values(warehouse, "SELECT article_id FROM articles ORDER BY url")
    event_id = describe([Item(first, None, "", "")]).key
    members = [{"event_id": event_id, "article_id": each} for each in (first, second)]
    add(warehouse, events=[{"event_id": event_id, "origin": "grouping"}], event_articles=members)
    ingest(warehouse, [row(1, date=None, headline="Changed")])
    group_events(Run(warehouse), Settings())
    assert event_sizes(warehouse) == [1, 1]
