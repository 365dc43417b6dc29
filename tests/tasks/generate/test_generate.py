import json
import time
from dataclasses import replace
from typing import NamedTuple

import pytest

from p3core.errors import InputError
from p3core.inference.selection import NO_ANSWER, Output
from p3core.summarize.extractive import Extractive
from tasks.common.models import promote, register_starters, roll_back
from tasks.common.settings import Settings
from tasks.corpus.selection import Selection
from tasks.evaluate.flips import evaluate_flips
from tasks.evaluate.samples import summary_sample
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trace import trace_summaries
from tasks.evaluate.trial import Trial
from tasks.generate.kinds import SUMMARIES
from tasks.generate.outputs import write_outputs
from tests.news import ARTICLE, contents, corpus, ingest, prose, row, score_nonsense, teach_the_sides
from warehouse.runs import Run, recorded_run

BASELINES = Settings(summary_methods=("lead",), flip_methods=("copy",))
EXTRACTIVE = Settings(summary_methods=("extractive",))


class Chosen(NamedTuple):
    newest: list
    sample: list


def select_articles(run, limit):
    sample = summary_sample(run.warehouse, replace(BASELINES, limit=limit or 1000), Trial())
    return Chosen(Selection(limit).article_ids(run.warehouse), [each["article_id"] for each in sample.rows])


def generate(warehouse, limit=12, **settings):
    with recorded_run(warehouse, "test") as run:
        for evaluate in (evaluate_summaries, evaluate_flips):
            evaluate(run, replace(BASELINES, limit=limit or 1000, **settings), Trial(is_thorough=False))
        return select_articles(run, limit)


def summarize_all(warehouse, settings=EXTRACTIVE):
    with recorded_run(warehouse, "test") as run:
        write_outputs(run, settings, SUMMARIES, Selection().article_ids(warehouse))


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
    teach_the_sides(warehouse)
    leaked = warehouse.rows("SELECT article_id FROM articles WHERE split = 'train' LIMIT 7")
    with Run(warehouse).batch() as batch:
        batch.add("splits", [each | {"split": "test"} for each in leaked])
    selection = generate(warehouse, None)
    assert not set(selection.sample) & {each["article_id"] for each in leaked}
    assert {each["n_left_out"] for each in warehouse.rows("FROM evaluations WHERE task = 'summarize'")} == {7}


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
    sizes = "SELECT list(n ORDER BY n) AS n FROM leaderboard WHERE method = 'lead'"
    assert warehouse.rows(sizes) == [{"n": [6, 12]}]
    generate(warehouse, 13)
    assert warehouse.rows(sizes) == [{"n": [13]}]


def test_outputs_stop_being_current_when_their_input_changes(warehouse):
    ingest(warehouse, [each | {"is_excerpt": True, "rating": None, "outlet": "Fox News"} for each in corpus(40)])
    generate(warehouse, 1)
    assert len(warehouse.rows("FROM summaries")) == len(warehouse.rows("FROM flips")) == 1
    used = warehouse.rows(
        "FROM articles WHERE article_id IN (SELECT article_id FROM (FROM summaries UNION BY NAME FROM flips))"
    )
    ingest(
        warehouse, [row(n, url=each["url"], headline=each["headline"], text=prose(n)) for n, each in enumerate(used)]
    )
    assert warehouse.rows("FROM summaries") == warehouse.rows("FROM flips") == []
    assert len(warehouse.rows("FROM all_summaries")) == len(warehouse.rows("FROM all_flips")) == 1


def test_going_back_to_earlier_settings_brings_their_outputs_back(warehouse):
    ingest(warehouse, corpus(40))
    shown = []
    for words in (36, 15, 36):
        generate(warehouse, 1, summary_words=words)
        shown += [each["summary"].count(".") for each in warehouse.rows("FROM summaries")]
    assert shown == [3, 1, 3]
    assert len(warehouse.rows("FROM all_summaries")) == 2


def test_text_that_its_site_keeps_from_models_is_not_trained_on_scored_or_selected(warehouse):
    from tasks.train.stance import training_articles

    ingest(warehouse, corpus(20))
    run = Run(warehouse)
    stored = warehouse.rows("SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles")
    with run.batch() as batch:
        batch.add("articles", [each | {"may_train": False, "may_input": False} for each in stored])
    score_nonsense(run)
    selection = select_articles(run, None)
    assert training_articles(warehouse) == {"stance": [], "guide": [], "judge": []}
    assert warehouse.rows("FROM stances") == selection.newest == selection.sample == []


def test_one_bad_article_is_rejected_and_costs_its_batch_nothing(warehouse, monkeypatch):
    ingest(warehouse, [*corpus(2), row(9, text=f"Poison. {prose(9)}")])
    write = Extractive.write
    monkeypatch.setattr(
        Extractive, "write", lambda self, texts, titles: 1 / 0 if "Poison" in str(texts) else write(self, texts, titles)
    )
    summarize_all(warehouse)
    assert warehouse.rows("SELECT count(*) AS n, count(summary) AS written FROM summaries") == [{"n": 7, "written": 6}]
    assert ["ZeroDivisionError" in each["reason"] for each in warehouse.rows("FROM rejects")] == [True]

    monkeypatch.setattr(Extractive, "write", lambda self, texts, titles: 1 / 0)
    with pytest.raises(ZeroDivisionError):  # no article is to blame, so none is given up
        summarize_all(warehouse, replace(EXTRACTIVE, summary_words=20))
    assert len(warehouse.rows("FROM rejects")) == 1


def test_an_output_that_failed_is_tried_again_until_it_is_written(warehouse, monkeypatch):
    ingest(warehouse, [row(1), row(2)])
    faults = (
        lambda self, texts, titles: [Output(None, NO_ANSWER)] * len(texts),
        lambda self, texts, titles: 1 / 0,  # a batch of articles that failed before does not end the run
    )
    for write, reason in zip((*faults, Extractive.write), (NO_ANSWER, "ZeroDivisionError", "None"), strict=True):
        monkeypatch.setattr(Extractive, "write", write)
        write_outputs(Run(warehouse), EXTRACTIVE, SUMMARIES, Selection().article_ids(warehouse))
        assert [reason in str(each["reason"]) for each in warehouse.rows("FROM summaries")] == [True, True]


def test_a_batch_of_one_that_ran_out_of_memory_is_written_by_the_next_run(warehouse, monkeypatch):
    def run_out(self, texts, titles):
        raise RuntimeError("CUDA failed with error out of memory")

    ingest(warehouse, [row(1)])
    for write, n_written in ((run_out, 0), (Extractive.write, 1)):
        monkeypatch.setattr(Extractive, "write", write)
        summarize_all(warehouse)
        assert warehouse.rows("SELECT count(summary) AS n FROM summaries") == [{"n": n_written}]


def test_a_time_budget_takes_the_newest_first_and_leaves_the_rest_for_the_next_run(warehouse, monkeypatch):
    ingest(warehouse, corpus(10))
    write = Extractive.write

    def write_and_run_out(self, texts, titles):
        run.deadline = time.monotonic()
        return write(self, texts, titles)

    monkeypatch.setattr(Extractive, "batch_size", 3)
    monkeypatch.setattr(Extractive, "write", write_and_run_out)
    sql = "SELECT list(DISTINCT day(date) ORDER BY day(date)) AS days FROM summaries JOIN articles USING (article_id)"
    for days in ([10], [9, 10], [9, 10]):
        with recorded_run(warehouse, "test") as run:
            write_outputs(run, EXTRACTIVE, SUMMARIES, Selection(days=2).article_ids(warehouse))
        assert warehouse.rows(sql) == [{"days": days}]


def test_a_promotion_regenerates_nothing_unasked_and_can_be_rolled_back(warehouse):
    ingest(warehouse, corpus(2))
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
    summarize_all(warehouse)
    ingest(warehouse, corpus(200))
    teach_the_sides(warehouse, ["guide"])
    with recorded_run(warehouse, "test") as run:
        old = [each["article_id"] for each in warehouse.rows("FROM summaries")]
        write_outputs(run, EXTRACTIVE, SUMMARIES, old)
        assert len(warehouse.rows("FROM all_summaries")) == 6
        write_outputs(run, EXTRACTIVE, SUMMARIES, old, regenerate=True)
        assert len(warehouse.rows("FROM all_summaries")) == 12

        sql = "SELECT model_id, is_starter FROM models WHERE role = 'guide' AND is_current"
        (own,) = warehouse.rows(sql)
        roll_back(run, "guide")
        assert not own["is_starter"] and warehouse.rows(sql)[0]["is_starter"]
        with pytest.raises(InputError, match="no guide model was in use before"):
            roll_back(run, "guide")
        promote(run, own["model_id"])
        assert warehouse.rows(sql) == [own]


def test_trust_is_low_where_a_sentence_fails_a_gate(warehouse):
    ingest(warehouse, [row(1, text=ARTICLE)])
    summarize_all(warehouse)
    (stored,) = warehouse.rows("SELECT * EXCLUDE (run_id, commit_order) FROM stored_summaries")
    with recorded_run(warehouse, "test") as run:
        with run.batch() as batch:
            batch.add(
                "summaries", [stored | {"output_id": "x", "method": "liar", "summary": "Then Quill lost 9 votes."}]
            )
        trace_summaries(run, EXTRACTIVE)
    own, liar = warehouse.rows("FROM summary_trust ORDER BY method")
    assert own["trust"] == ("high" if own["keeps_stance"] else "medium") and own["n_copied"] == own["n_sentences"]
    assert liar["trust"] == "low" and "quill" in liar["fault"]
    assert all(s["sources"] == [s["sentence"]] for s in warehouse.rows("FROM summary_sentences WHERE method <> 'liar'"))


@pytest.mark.parametrize(("url", "shown"), [("http://localhost/v1", "prompted"), (None, "reframe")])
def test_an_event_shows_a_prompted_flip_only_if_an_endpoint_wrote_it(warehouse, url, shown):
    ingest(warehouse, [row(1, event_id="e")])
    (flip,) = warehouse.rows("SELECT article_id, headline_hash AS input_hash FROM stored_articles")
    flip |= {"from_side": "left", "to_side": "right", "is_baseline": False}
    with Run(warehouse).batch() as batch:
        for method, settings in (("reframe", {}), ("prompted", {"url": url})):
            own = {"output_id": method, "method": method, "flipped": method}
            batch.add("flips", [flip | own | {"settings": json.dumps(settings | {"checker": "c"})}])
    assert warehouse.rows("SELECT flipped FROM event_sides") == [{"flipped": shown}]
