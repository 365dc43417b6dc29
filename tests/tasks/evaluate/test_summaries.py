import csv
import json
from dataclasses import replace

import pytest

from p3.paper_tables import print_paper_tables
from p3core.errors import InputError
from p3core.inference.language_model import LanguageModelSettings
from p3core.summarize.plain import Plain
from tasks.collect.ingest import Dumps
from tasks.common.settings import Settings
from tasks.evaluate.samples import summary_sample
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trial import Trial
from tests.models import INSTRUCT_MODEL
from tests.news import ARTICLE, corpus, ingest, prose, row, write_jsonl
from warehouse.runs import recorded_run

SETTINGS = Settings(limit=12, faithfulness_model="", fluency_model="")


def evaluate(warehouse, *methods, settings=SETTINGS, **trial):
    with recorded_run(warehouse, "evaluate") as run:
        evaluate_summaries(run, settings, Trial(methods=methods, **trial))


def figure(warehouse, method, metric, scorer="judge"):
    sql = "FROM evaluations WHERE method = ? AND metric = ? AND scorer = ? AND side = 'all'"
    (found,) = warehouse.rows(sql, method, metric, scorer)
    return found


def text(number, sentences):
    return ("Illegal aliens: ", "Corporate greed: ")[number % 2] + prose(number, sentences=sentences)


@pytest.fixture
def dump(tmp_path):
    rows = [{"id": n, "article": text(n, 12), "highlights": text(n, 3)} for n in range(12)]
    return Dumps((str(write_jsonl(tmp_path / "cnn.jsonl", rows)),))


def test_a_dump_is_evaluated_against_its_references_and_stays_out_of_the_corpus(warehouse, dump):
    evaluate(warehouse, "lead", dump=dump)
    rouge = figure(warehouse, "lead", "rouge1", "reference:reference")
    assert (rouge["dataset"], rouge["value"], rouge["n"]) == ("cnn.jsonl", 100, 12)
    assert figure(warehouse, "reference:reference", "suc")["value"] == figure(warehouse, "lead", "suc")["value"]
    shifts = warehouse.rows("FROM evaluations WHERE method = 'lead' AND metric LIKE 'shift%' AND scorer = 'judge'")
    assert len(shifts) == 5 and sum(each["value"] for each in shifts) == pytest.approx(1)
    assert figure(warehouse, "lead", "dist")["value"] == 2 * figure(warehouse, "lead", "dist_halved")["value"]
    assert figure(warehouse, "lead", "density", "article")["value"] == 42
    assert (
        figure(warehouse, "lead", "seconds", "clock")["value"] > 0
        and figure(warehouse, "guide", "agreement")["n"] == 12
    )
    assert warehouse.rows("FROM articles") == warehouse.rows("FROM summaries") == []
    with pytest.raises(InputError, match="not one of reference, headline"):
        evaluate(warehouse, "lead", dump=dump, reference="gold")


def test_a_later_method_on_fewer_articles_is_paired_with_plain_and_hides_no_figure(warehouse, dump, monkeypatch):
    monkeypatch.setattr(Plain, "drafts", lambda self, texts, count: [["Unrelated words."] for _ in texts])
    evaluate(warehouse, "plain", dump=dump)
    evaluate(warehouse, "lead", dump=dump, settings=replace(SETTINGS, limit=5))
    gain = figure(warehouse, "lead", "rouge1_gain", "reference:reference")
    assert (gain["value"], gain["n"], figure(warehouse, "plain", "suc")["n"]) == (100, 5, 12)
    best, worst = warehouse.rows("FROM cases WHERE method = 'lead' AND rank = 1 ORDER BY kind")
    assert best["margin"] > worst["margin"] and best["plain_summary"] == "Unrelated words."


def test_any_method_is_compared_with_and_the_papers_tables_say_how_many_articles(warehouse, dump, capsys, caplog):
    with caplog.at_level("INFO"):
        evaluate(warehouse, "extractive", dump=dump, versus=("lead",), settings=replace(SETTINGS, limit=50))
    assert "The sample has 12 articles, not 50: cnn.jsonl has 12" in caplog.text
    own, gain = (figure(warehouse, "extractive", m, "reference:reference") for m in ("rouge1", "rouge1_gain_over:lead"))
    assert gain["value"] == pytest.approx(own["value"] - 100)
    print_paper_tables(warehouse, ["cnn.jsonl"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "lead 100.0 100.0 100.0 100.0 12" in printed and "lead 42.0 12" in printed and "Table 1" in printed


def test_dumps_of_one_name_and_a_lighter_evaluation_hide_no_figure(warehouse, tmp_path):
    for number, name in enumerate(["cnn/test.jsonl", "jan/news.jsonl", "jun/news.jsonl"]):
        (tmp_path / name).parent.mkdir()
        dump = Dumps((str(write_jsonl(tmp_path / name, [{"article": text(number, 12)}])),))
        evaluate(warehouse, "lead", dump=dump)
    evaluate(warehouse, "lead", dump=dump, is_thorough=False)
    shown = warehouse.rows("SELECT dataset FROM leaderboard WHERE seconds NOT NULL ORDER BY dataset")
    assert [each["dataset"] for each in shown] == ["cnn/test.jsonl", "news.jsonl", "news.jsonl"]
    assert [Trial(Dumps((name,))).dataset for name in ("data/cnn/test", "test")] == ["cnn/test", "./test"]


def test_own_summaries_join_by_id_or_text_and_the_rest_is_reported(warehouse, dump, tmp_path):
    rows = [
        ["My run"],
        [],
        ["ID", "Text", "Summary"],
        ["3.0", "", text(3, 12)],
        ["", text(4, 12), text(4, 12)],
        [5, "", ""],
        [99, "", "x"],
    ]
    with (tmp_path / "own.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    evaluate(warehouse, "lead", dump=dump, summaries=str(tmp_path / "own.csv"), name="mine")
    suc = figure(warehouse, "mine", "suc")
    assert (suc["value"], suc["n"], figure(warehouse, "lead", "suc")["n"]) == (pytest.approx(2 / 3), 3, 3)
    assert [(r["position"], r["reason"]) for r in warehouse.rows("FROM rejects")] == [
        (7, "matches no article of cnn.jsonl")
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": 1, "abstract": "a"}], "no column named summary"),
        ([{"summary": "a"}], "an id or a text"),
        ([{"id": 1, "summary": "a"}] * 2, "2 rows with the id '1'"),
        ([{"id": 77, "summary": "a"}], "no summary matches"),
    ],
)
def test_own_summaries_that_cannot_be_joined_get_the_cause(warehouse, dump, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        evaluate(warehouse, "lead", dump=dump, summaries=str(write_jsonl(tmp_path / "own.jsonl", rows)))


def test_the_exported_sample_is_the_one_evaluated(warehouse, p3, tmp_path):
    ingest(warehouse, corpus(60))
    assert p3("evaluate", "--export-sample", "sample.jsonl", "--limit", 12).returncode == 0
    rows = [json.loads(line) for line in (tmp_path / "sample.jsonl").read_text().splitlines()]
    own = write_jsonl(tmp_path / "own.jsonl", [{"id": each["id"], "summary": each["text"]} for each in rows])
    evaluate(warehouse, "lead")
    evaluate(warehouse, "extractive", summaries=str(own), name="whole")
    whole = figure(warehouse, "whole", "suc")
    assert (whole["value"], whole["n"], whole["sample_id"]) == (1, 12, figure(warehouse, "lead", "suc")["sample_id"])


def test_written_references_are_stored_by_source(warehouse):
    ingest(warehouse, [row(1, text=ARTICLE)])
    settings = replace(SETTINGS, summary_words=15, language_model=LanguageModelSettings(INSTRUCT_MODEL))
    split = warehouse.rows("FROM articles")[0]["split"]
    evaluate(warehouse, "lead", settings=settings, split=split, reference="prompted")
    (article,) = summary_sample(warehouse, settings, Trial(split=split)).rows
    assert list(article["references"]) == [f"prompted:{INSTRUCT_MODEL}"]
    assert figure(warehouse, "lead", "rouge1", f"reference:prompted:{INSTRUCT_MODEL}")["value"] > 10
