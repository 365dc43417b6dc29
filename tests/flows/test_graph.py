"""The declared graph, and the parts of it that flows and options select."""

import datetime as dt
from pathlib import Path

import pytest

from flows import selections
from flows.graph import GRAPH, as_markdown, edges
from flows.unchanged import inputs_hash
from p3 import Pipeline
from p3core.errors import InputError
from tasks.collect.ingest import Dumps
from tasks.common.settings import Settings
from tasks.corpus.selection import Selection
from tasks.train.training import MAIN_MODELS, Training
from tests.news import contents, corpus, ingest, row, write_jsonl


def test_the_docs_show_the_declared_graph():
    assert as_markdown() in (Path(__file__).parents[2] / "docs" / "running.md").read_text()


def test_each_stage_is_declared_after_its_parents():
    """Or a task runner with one thread would wait forever."""
    order = list(GRAPH)
    assert all(order.index(parent) < order.index(name) for name in order for parent in GRAPH[name].after)


def test_edges_pass_through_the_stages_that_are_left_out():
    assert edges(selections.train(Training(MAIN_MODELS)).stages) == {
        **{f"train-{model}": [] for model in MAIN_MODELS},
        "score": ["train-stance"],
        "report": ["train-summarizer", "train-p3sum", "train-flipper", "score"],
        "publish": ["report"],
    }


def test_only_and_from_narrow_a_run():
    assert selections.run(Selection(), only=["flip", "score"]).stages == ("score", "flip", "publish")
    after = ("flip", "evaluate-flips", "compact", "report", "publish")
    assert selections.run(Selection(), start="flip").stages == after
    assert selections.run(Selection(), start="train-flipper").stages == ("train-flipper", *after)
    with pytest.raises(InputError, match="no stage 'flips'"):
        selections.run(Selection(), only=["flips"])


def test_a_plan_counts_a_dumps_articles_in_the_period_and_changes_nothing(warehouse, tmp_path):
    ingest(warehouse, corpus(1))
    dump = write_jsonl(tmp_path / "more.jsonl", [row(n, date=f"2024-04-{n:02}", event_id=n) for n in range(11, 16)])
    before = contents(warehouse), warehouse.batches()
    pipeline = Pipeline(warehouse.folder, summary_methods=["extractive"], summary_model="nobody/nothing")
    plan = pipeline.plan(dump, since="2024-04-12", until=dt.date(2024, 4, 14), methods="plain")
    steps = {step.stage: step for step in plan.steps}
    assert steps["ingest"].work == "Reads 5 rows, and stores 5 new ones"
    assert steps["summarize"].work == "Writes 3 summaries with extractive" and steps["summarize"].seconds > 0
    assert steps["score"].work == "Reads 8 articles with the stance model" and "nobody/nothing" in plan.downloads
    assert (contents(warehouse), warehouse.batches()) == before


def test_only_a_whole_run_is_recorded_as_one():
    """Monitoring lets a whole run make up for a failed night."""
    parts = [{}, {"start": "group"}, {"start": "flip"}, {"only": ["report"]}, {"only": ["scrape", "score"]}]
    flows = [selections.run(Selection(), **part).flow for part in parts]
    assert flows == ["run", "run", "run in part", "run in part", "scrape"]


def test_a_plan_does_not_call_a_stage_done_that_follows_a_scrape(warehouse):
    steps = Pipeline(warehouse.folder).plan(scrape=True).steps
    assert {step.work for step in steps if step.stage in ("group", "flip")} == {"Depends on what the scrape finds"}


def test_a_run_that_generates_nothing_needs_no_writer(warehouse):
    ingest(warehouse, corpus(1))
    assert "nobody/nothing" not in Pipeline(warehouse.folder, limit=0, summary_model="nobody/nothing").plan().downloads


@pytest.mark.parametrize("options", [{"only": "flip", "methods": "lead"}, {"encoding": "cp1252"}])
def test_an_option_that_no_stage_would_use_is_refused(warehouse, options):
    ingest(warehouse, corpus(1))
    with pytest.raises(InputError, match="none"):
        Pipeline(warehouse.folder).plan(**options)


def test_a_run_on_a_folder_with_a_linked_folder_is_never_skipped(tmp_path):
    (news := tmp_path / "news").mkdir()
    request = selections.run(Selection(), Dumps((str(news),)))
    assert inputs_hash(Settings(), request)
    (news / "more").symlink_to(tmp_path)
    assert inputs_hash(Settings(), request) is None
