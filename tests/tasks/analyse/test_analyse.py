from itertools import count, filterfalse, islice

import duckdb
import pytest

from p3core.corpus.fingerprints import pooled
from p3core.corpus.publishers import is_test_publisher
from p3core.training.cards import Model
from tasks.analyse import paper as analyse
from tests.news import SIDE_WORDS, contents, ingest, prose, row, score_nonsense
from warehouse.runs import recorded_run
from warehouse.snapshot import publish

RESULTS = ("rating_counts", "word_bias", "headline_agreement", "granularity", "outlet_drift")


def run_analyses(warehouse, steps=(analyse.analyse_wording, analyse.analyse_granularity)):
    with recorded_run(warehouse, "evaluate") as run:
        for step in (score_nonsense, *steps):
            step(run)


def run_wording(warehouse):
    run_analyses(warehouse, [analyse.analyse_wording])


def news(numbers, **changes):
    return [row(number, side, **changes) for number in numbers for side in ("left", "right")]


def sizes(warehouse):
    return {name: len(warehouse.rows(f"FROM {name}")) for name in RESULTS}


def outlet_names(choose):
    return islice(choose(is_test_publisher, (f"Gazette {n}" for n in count())), 2)


def test_every_analysis_is_stored_and_published_and_a_rerun_changes_no_row(warehouse):
    ingest(warehouse, news(range(40)))
    run_analyses(warehouse)
    words = warehouse.rows("FROM word_bias")
    assert {each["word"] for each in words if each["ci_low"] > 5} == set(SIDE_WORDS["right"])
    assert {each["word"] for each in words if each["ci_high"] < 1 / 5} == set(SIDE_WORDS["left"])
    for each in warehouse.rows("FROM headline_agreement JOIN models USING (model_id)"):
        assert each["n"] == 40
        assert each["read_as_left"] + each["read_as_center"] + each["read_as_right"] == pytest.approx(1)
    assert sizes(warehouse)["headline_agreement"] == sizes(warehouse)["outlet_drift"] == 2
    sql = "SELECT accuracy FROM granularity WHERE dataset = 'seen outlets' AND segment = 'article'"
    assert warehouse.rows(sql) == [{"accuracy": 1}] * 2

    before = contents(warehouse)
    run_analyses(warehouse)
    assert contents(warehouse) == before
    with duckdb.connect(publish(warehouse), read_only=True) as snapshot:
        assert {name: len(snapshot.table(name)) for name in RESULTS} == sizes(warehouse)


def test_ratings_are_counted_with_their_largest_outlet(warehouse):
    small = [row(n, outlet="Small Post", url=None, is_excerpt=True) for n in range(3, 5)]
    nameless = [row(n, outlet=None, url=None) for n in range(5, 9)]
    ingest(warehouse, [*map(row, range(3)), *small, *nameless, row(0, "right", rating="lean right")])
    assert [tuple(each.values())[:-1] for each in warehouse.rows("FROM rating_counts ORDER BY side")] == [
        ("left", "left", 2, 9, 7, "Left Herald", 3),
        ("lean right", "right", 1, 1, 1, "Right Herald", 1),
    ]


def test_an_empty_warehouse_gives_no_results(warehouse):
    run_analyses(warehouse)
    assert set(sizes(warehouse).values()) == {0}
    assert [each["n_articles"] for each in warehouse.rows("FROM analyses")] == [0] * 3


def test_one_side_gives_no_comparisons_until_the_other_arrives(warehouse):
    ingest(warehouse, [row(n) for n in range(40)])
    run_analyses(warehouse)
    assert sizes(warehouse) == dict(zip(RESULTS, (1, 0, 1, 0, 1), strict=True))
    ingest(warehouse, [row(n, "right") for n in range(40)])
    run_analyses(warehouse)
    assert all(sizes(warehouse).values())


def test_results_go_when_a_side_loses_its_rating_and_return_with_it(warehouse):
    ingest(warehouse, news(range(40)))
    run_analyses(warehouse)
    before, stored = contents(warehouse, without={"run_id"}), warehouse.rows("FROM stored_articles")
    for label in ("none", "right"):
        with recorded_run(warehouse, "test") as run, run.batch() as batch:
            right = [each | {"label": label} for each in stored if each["label"] == "right"]
            batch.add("articles", [{k: each[k] for k in each.keys() - {"run_id", "commit_order"}} for each in right])
        run_analyses(warehouse)
        found = sizes(warehouse)
        assert bool(found["word_bias"]) == bool(found["granularity"]) == (label == "right")
    after = contents(warehouse, without={"run_id"})
    assert [after[name] for name in RESULTS] == [before[name] for name in RESULTS]


def test_unseen_outlets_teach_the_classifier_nothing(warehouse):
    """The test publishers are the larger, and word things the other way round, so to learn from them is to score."""
    rows = []
    for choose, size, wordings in ((filterfalse, 20, ("left", "right")), (filter, 60, ("right", "left"))):
        for outlet, side, wording in zip(outlet_names(choose), ("left", "right"), wordings, strict=True):
            rows += [
                row((outlet, n), side, outlet=outlet, url=None, text=prose((outlet, n), wording)) for n in range(size)
            ]
    ingest(warehouse, rows)
    run_analyses(warehouse)
    sql = "SELECT dataset, accuracy FROM granularity WHERE segment = 'article' AND NOT is_normalised ORDER BY 1"
    seen, unseen = warehouse.rows(sql)
    assert seen["accuracy"] > 0.6 and unseen == {"dataset": "unseen outlets", "accuracy": 0}


def test_an_outlets_name_is_neither_counted_nor_learned(warehouse):
    rows = [each | {"text": f"{each['outlet']} says {prose(n)}"} for n, each in enumerate(news(range(80)))]
    ingest(warehouse, rows)
    run_analyses(warehouse)
    words = {each["word"] for each in warehouse.rows("FROM word_bias")}
    assert "says" in words and not words & {"left", "right", "herald"}
    assert 0.3 < warehouse.rows("SELECT max(accuracy) AS best FROM granularity")[0]["best"] < 0.75


def test_the_stance_models_training_articles_are_left_out_and_counted(warehouse, monkeypatch):
    ingest(warehouse, news(range(4)))
    trained_on = pooled([each["fingerprints"] for each in warehouse.rows("FROM stored_articles")])
    monkeypatch.setattr(Model, "fingerprints", lambda _: trained_on)
    ingest(warehouse, news(range(4, 10)))
    run_wording(warehouse)
    assert warehouse.rows("SELECT DISTINCT n, n_left_out FROM evaluations WHERE side = 'all'") == [
        {"n": 12, "n_left_out": 8}
    ]
    assert [each["n"] for each in warehouse.rows("FROM outlet_drift")] == [6, 6]


def test_excerpts_are_read_only_while_a_side_has_few_full_texts(warehouse, monkeypatch):
    def articles_read():
        run_wording(warehouse)
        return warehouse.rows("FROM analyses WHERE analysis = 'word_bias'")[0]["n_articles"]

    ingest(warehouse, news(range(analyse.MIN_FULL_TEXTS))[1:] + news(range(-5, 0), is_excerpt=True))
    assert articles_read() == 2 * analyse.MIN_FULL_TEXTS + 9
    ingest(warehouse, [row(0)])
    assert articles_read() == 2 * analyse.MIN_FULL_TEXTS
    monkeypatch.setattr(analyse, "MAX_COUNTED", 30)
    assert articles_read() == 60
