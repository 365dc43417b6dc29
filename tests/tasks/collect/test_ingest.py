import datetime as dt

import pytest

from p3core.errors import InputError
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import OutletSettings, Settings
from tests.news import contents, corpus, ingest, prose, row, write_jsonl
from warehouse.runs import recorded_run


def column(warehouse, sql):
    return [value for each in warehouse.rows(sql) for value in each.values()]


def test_every_row_is_counted_once(warehouse):
    same_url = row(1, url="http://www.left.example/1/?utm_source=feed", text=prose("edited"))
    same_text = row(1, url="https://left.example/other")
    counts = ingest(warehouse, [row(1), same_url, same_text, row(2, rating="purple"), row(3)])
    assert (counts.read, counts.stored, counts.merged, counts.conflicts, counts.rejected) == (5, 2, 1, 1, 1)
    assert column(warehouse, "SELECT text FROM articles ORDER BY url") == [row(1)["text"], row(3)["text"]]
    (reject,) = warehouse.rows("FROM rejects")
    assert reject["origin"].endswith("news.jsonl") and reject["position"] == 4 and "'purple'" in reject["reason"]


def test_urls_that_differ_in_the_query_and_shared_notices_are_not_duplicates(warehouse):
    rows = [row(n, url=f"https://left.example/story?id={n}", text="Subscribe to read on.") for n in range(3)]
    assert ingest(warehouse, rows).stored == 3


def test_two_outlets_excerpts_of_one_wire_story_stay_a_pair(warehouse):
    wire = {"text": prose("wire"), "is_excerpt": True, "event_id": "e"}
    ingest(warehouse, [row(1, "left", **wire), row(1, "right", **wire)])
    assert len(warehouse.rows("FROM headline_pairs")) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("together", [True, False])
def test_full_text_replaces_an_excerpt_and_never_the_reverse(warehouse, order, together):
    rows = [row(1, text="The opening…", is_excerpt=True), row(1, date=None)][::order]
    ingest(warehouse, rows if together else rows[:1])
    (first,) = warehouse.rows("SELECT article_id, split FROM articles")
    ingest(warehouse, rows[1:])
    assert warehouse.rows("SELECT article_id, split, text, is_excerpt, date FROM articles") == [
        first | {"text": row(1)["text"], "is_excerpt": False, "date": dt.date(2024, 3, 1)}
    ]


def test_the_same_dump_again_changes_no_row(warehouse):
    rows = [*corpus(5), row(0, text="Short.", is_excerpt=True), row(9, rating="purple"), row(8, summary="A summary.")]
    ingest(warehouse, rows)
    before = contents(warehouse)
    counts = ingest(warehouse, rows)
    assert (counts.stored, counts.merged, counts.rejected) == (0, 17, 1)
    assert contents(warehouse) == before


def test_a_bad_second_file_stores_nothing_of_the_first(warehouse, tmp_path):
    good = write_jsonl(tmp_path / "good.jsonl", corpus(2))
    bad = write_jsonl(tmp_path / "bad.jsonl", [row(7, rating="purple")])
    with pytest.raises(InputError, match=r"bad.jsonl row 1: rating 'purple'"), recorded_run(warehouse, "t") as run:
        ingest_dumps(run, Settings(), Dumps((str(good), str(bad))))
    assert not any(contents(warehouse).values())


def test_an_outlet_has_one_name_and_a_rows_own_label_wins(warehouse):
    spellings = [("Fox Online News", None), ("Fox News (Online)", "center"), (None, None)]
    url = "https://www.foxnews.com/invented-{}"
    ingest(warehouse, [row(n, outlet=o, rating=r, url=url.format(n)) for n, (o, r) in enumerate(spellings)])
    assert column(warehouse, "SELECT DISTINCT outlet FROM articles") == ["Fox News"]
    assert column(warehouse, "SELECT side FROM articles ORDER BY url") == ["right", "center", "right"]


def test_a_later_rating_makes_pairs_of_stored_articles(warehouse):
    ingest(warehouse, [row(1, side, rating=None, event_id="e") for side in ("left", "right")])
    assert warehouse.rows("FROM headline_pairs") == []
    outlets = {"the left herald": OutletSettings("Lean Left"), "Right Herald": OutletSettings("right")}
    ingest(warehouse, [row(2, "center")], settings=Settings(outlets=outlets))
    (pair,) = warehouse.rows("FROM headline_pairs")
    assert (pair["left_headline"], pair["right_headline"]) == (row(1)["headline"], row(1, "right")["headline"])
    ingest(warehouse, [row(2, "center")])
    assert warehouse.rows("FROM headline_pairs") == []


def test_a_ratings_table_rates_an_outlet_by_its_domain(warehouse, tmp_path):
    table = tmp_path / "ratings.csv"
    table.write_text("outlet,rating,domain\nThe Quill,Lean Right,quill.example\n")
    dump = write_jsonl(tmp_path / "d.jsonl", [row(1, outlet=None, rating=None, url="https://quill.example/a")])
    with recorded_run(warehouse, "t") as run:
        ingest_dumps(run, Settings(), Dumps((str(table), str(dump))))
    assert column(warehouse, "SELECT outlet, rating, side FROM articles") == ["The Quill", "lean right", "right"]


def test_a_mixed_outlet_has_no_side(warehouse):
    ingest(warehouse, [row(1, rating="Mixed")])
    assert column(warehouse, "SELECT rating, side FROM articles") == ["none", None]


def test_pair_similarity_is_the_share_of_common_words(warehouse):
    left = row(1, headline="Council raises the wage", event_id="e")
    ingest(warehouse, [left, row(1, "right", headline="COUNCIL hikes a wage", event_id="e")])
    assert column(warehouse, "SELECT similarity FROM headline_pairs") == [2 / 5]


def test_two_dumps_that_number_their_events_from_one_do_not_merge_them(warehouse):
    ingest(warehouse, [row(1, event_id="1"), row(2, event_id="1")], "a.jsonl")
    ingest(warehouse, [row(3, event_id="1")], "b.jsonl")
    assert column(warehouse, "SELECT count(*) FROM event_articles GROUP BY event_id ORDER BY 1") == [1, 2]


def test_events_and_near_duplicates_share_a_split_also_across_runs(warehouse):
    ingest(warehouse, corpus(60))
    before = {each["url"]: each["split"] for each in warehouse.rows("FROM articles")}
    assert set(before.values()) == {"train", "validation", "test"}
    copies = [row(n, url=f"https://copy.example/{n}", headline="x", text=f"Wire: {row(n)['text']}") for n in range(60)]
    joiners = [row(100 + n, event_id=f"e{n}", event_title=f"Event {n}") for n in range(60)]
    ingest(warehouse, copies + joiners, "more.jsonl")
    after = {each["url"]: each["split"] for each in warehouse.rows("FROM articles")}
    assert len(after) == 300 and before.items() <= after.items()
    assert all(after[f"https://copy.example/{n}"] == before[f"https://left.example/{n}"] for n in range(60))
    per_event = "SELECT count(DISTINCT split) FROM event_articles JOIN articles USING (article_id) GROUP BY event_id"
    assert column(warehouse, per_event) == [1] * 60


def test_the_public_events_file(warehouse, public_data):
    with recorded_run(warehouse, "t") as run:
        counts = ingest_dumps(run, Settings(), Dumps((str(public_data / "allsides-events.jsonl.gz"),)))
    assert (counts.read, counts.rejected) == (6052, 0)
    assert column(warehouse, "SELECT count(*), count(summary) FROM events") == [2027, 1420]
    assert 2750 <= len(warehouse.rows("FROM headline_pairs")) <= 2776
