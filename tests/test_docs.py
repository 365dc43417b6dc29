"""The manual's examples run, and its links lead somewhere."""

import re
import textwrap
from pathlib import Path

import duckdb
import pytest

from tasks.analyse.paper import analyse_wording
from tasks.analyse.topics import analyse_topics
from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.corpus.stories import join_stories
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trace import trace_summaries
from tasks.evaluate.trial import Trial
from tasks.generate.kinds import SUMMARIES
from tasks.generate.outputs import write_outputs
from tests.news import border_news, corpus, ingest, row, score_nonsense
from warehouse.runs import recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return [
        textwrap.dedent(code)
        for code in re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())
    ]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("recipes") / "warehouse")
    rows = [each | {"outlet": f"{each['outlet']} {n % 4}", "topic": "Immigration"} for n, each in enumerate(corpus(60))]
    ingest(warehouse, [*rows, row(99, event_id="alone", is_excerpt=True)])
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
        score_nonsense(run)
        analyse_wording(run)
        evaluate_summaries(run, Settings(), Trial(methods=("extractive", "lead"), is_thorough=False))
        excerpts = [each["article_id"] for each in warehouse.rows("FROM articles WHERE is_excerpt")]
        write_outputs(run, Settings(summary_methods=("extractive",)), SUMMARIES, excerpts)
        trace_summaries(run, Settings())
    flood = {"headline": None, "date": "2024-03-10", "event_id": "flood", "event_title": "A dam bursts"}
    passed_over = [
        row(f"flood-{n}", outlet=f"Paper {n}", text=f"The dam flooded {n} towns.", **flood) for n in range(12)
    ]
    on_border = [each | {"topic": "Immigration"} for each in border_news() if "event_id" in each]
    ingest(warehouse, [*on_border, *passed_over], "later.jsonl")
    with recorded_run(warehouse, "test") as run:
        for step in (join_stories, score_nonsense, analyse_topics):
            step(run)
    publish(warehouse)
    return warehouse


@pytest.mark.parametrize("number", range(11))
def test_each_recipe_answers_alike_in_the_snapshot_and_in_p3_query(filled, number):
    sql = examples("analysts.md", "sql")[number]
    with duckdb.connect(filled.folder / "p3.duckdb", read_only=True) as snapshot:
        assert len(snapshot.execute(sql).fetchall()) == len(filled.rows(sql)) > 0


def test_the_notebook_example_runs(capsys):
    exec(examples("python.md", "python")[0], {})
    stance, summary, flip = capsys.readouterr().out.splitlines()
    assert "p_left" in stance and "minimum wage" in summary and "'reason': None" in flip


def test_links_lead_to_files_and_headings():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if heading else []
            assert not heading or heading in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles
            ], (page.name, heading)
