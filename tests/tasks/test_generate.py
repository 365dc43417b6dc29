import pytest

from p3core.summarize import SUMMARIZERS, lead
from tasks import methods
from tasks.evaluate import evaluate_outputs
from tasks.generate import flip_headlines, summarize_articles
from tasks.selection import select_articles
from tasks.settings import Settings
from tasks.train_stance import train_stance
from tests.news import contents, corpus, ingest, prose, row
from warehouse.runs import Run, recorded_run


@pytest.fixture(autouse=True)
def only_methods_without_a_model(monkeypatch):
    monkeypatch.setattr(methods, "SUMMARIZERS", {"lead": SUMMARIZERS["lead"]})
    monkeypatch.setattr(methods, "FLIPPERS", {"copy": methods.FLIPPERS["copy"]})


def generate(warehouse, limit=12):
    with recorded_run(warehouse, "test") as run:
        selection = select_articles(run, limit)
        summarize_articles(run, Settings(), selection)
        flip_headlines(run, Settings(), selection)
        evaluate_outputs(run, Settings(), selection)
    return selection


def articles(warehouse, ids):
    return [each for each in warehouse.rows("FROM articles") if each["article_id"] in ids]


def test_the_newest_events_and_a_balanced_test_sample_are_selected(warehouse):
    ingest(warehouse, [*corpus(100), row(500, date="2025-01-01"), row(501, date=None)])
    selection = select_articles(Run(warehouse), 10)
    assert sorted(str(each["date"]) for each in articles(warehouse, selection.newest)) == ["2024-03-28"] * 9 + [
        "2025-01-01"
    ]
    sample = articles(warehouse, select_articles(Run(warehouse), 9).sample)
    assert sorted(each["side"] for each in sample) == ["center"] * 3 + ["left"] * 3 + ["right"] * 3
    assert {each["split"] for each in sample} == {"test"}
    assert len(select_articles(Run(warehouse), None).newest) == 302


def test_a_test_article_that_a_model_was_trained_on_is_left_out_and_counted(warehouse):
    ingest(warehouse, corpus(200))
    with recorded_run(warehouse, "test") as run:
        train_stance(run, only_missing=True)
    leaked = warehouse.rows("SELECT article_id FROM articles WHERE split = 'train' LIMIT 7")
    with Run(warehouse).batch() as batch:
        batch.add("splits", [each | {"split": "test"} for each in leaked])
    selection = generate(warehouse, None)
    assert not set(selection.sample) & {each["article_id"] for each in leaked}
    assert {each["n_left_out"] for each in warehouse.rows("FROM evaluations")} == {7}


def test_figures_are_the_means_of_their_scores_and_a_second_run_changes_nothing(warehouse):
    ingest(warehouse, corpus(100))
    generate(warehouse)
    sql = "FROM evaluations WHERE method = ? AND metric = ? AND scorer = 'judge' AND side = 'all'"
    (suc,) = warehouse.rows(sql, "lead", "suc")
    scores = [each["value"] for each in warehouse.rows("FROM scores WHERE metric = 'suc' AND scorer = 'judge'")]
    assert suc["n"] == len(scores) == 12 and suc["value"] == pytest.approx(sum(scores) / 12)
    assert warehouse.rows(sql, "copy", "moved")[0]["value"] == 0
    assert all(each["ci_low"] <= each["value"] <= each["ci_high"] for each in warehouse.rows("FROM evaluations"))
    before = contents(warehouse)
    generate(warehouse)
    assert contents(warehouse) == before

    generate(warehouse, 6)
    assert [each["n"] for each in warehouse.rows(sql, "lead", "suc")] == [6]


def test_outputs_stop_being_current_when_their_input_changes(warehouse):
    ingest(warehouse, [each | {"is_excerpt": True, "rating": None, "outlet": "Fox News"} for each in corpus(40)])
    selection = generate(warehouse, 1)
    (article,) = articles(warehouse, selection.sample)
    assert len(warehouse.rows("FROM summaries")) == len(warehouse.rows("FROM flips")) == 1
    ingest(warehouse, [row(0, url=article["url"], headline=article["headline"], text=prose("the whole text"))])
    assert warehouse.rows("FROM summaries") == warehouse.rows("FROM flips") == []
    assert len(warehouse.rows("FROM all_summaries")) == len(warehouse.rows("FROM all_flips")) == 1


def test_going_back_to_earlier_settings_brings_their_outputs_back(warehouse, monkeypatch):
    ingest(warehouse, corpus(40))
    shown = []
    for sentences in (3, 1, 3):
        monkeypatch.setattr(lead, "SENTENCES", sentences)
        generate(warehouse, 1)
        shown += [each["summary"].count(".") for each in warehouse.rows("FROM summaries")]
    assert shown == [3, 1, 3]
    assert len(warehouse.rows("FROM all_summaries")) == 2


def test_text_that_its_site_keeps_from_models_is_not_trained_on_scored_or_selected(warehouse):
    from tasks.stances import score_stances
    from tasks.train_stance import training_articles

    ingest(warehouse, corpus(20))
    run = Run(warehouse)
    stored = warehouse.rows("SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles")
    with run.batch() as batch:
        batch.add("articles", [each | {"may_train": False, "may_input": False} for each in stored])
    score_stances(run)
    selection = select_articles(run, None)
    assert training_articles(warehouse) == {"stance": [], "guide": [], "judge": []}
    assert warehouse.rows("FROM stances") == selection.newest == selection.sample == []
