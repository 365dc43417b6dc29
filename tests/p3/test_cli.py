import io
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from p3 import stance
from tests.news import ARTICLE, contents, corpus, ingest, row, write_jsonl


def lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("command", ["run", "ingest"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such"),
        ("", "empty"),
        ("price,colour\n1,red\n", "'price', 'colour'"),
        ("text,rating\nSome words.,purple\n", "row 2: rating 'purple' is not left"),
    ],
)
def test_bad_input_names_the_file_and_the_cause_and_stores_nothing(p3, tmp_path, command, content, message):
    if content is not None:
        (tmp_path / "news.csv").write_text(content)
    result = p3(command, "news.csv")
    assert result.returncode == 2 and result.stdout == ""
    assert "news.csv" in result.stderr and message in result.stderr and len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "p3-warehouse").exists()


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["query", "FROM articles"], ["status"], ["stance", "a.txt"], ["ingest", "a.jsonl", "--dry-run"]],
)
def test_light_commands_import_neither_prefect_nor_torch(tmp_path, arguments):
    (tmp_path / "a.txt").write_text(ARTICLE)
    write_jsonl(tmp_path / "a.jsonl", corpus(1))
    stance([ARTICLE] if "stance" in arguments else [])  # the first use on a machine converts the model, in torch
    command = [sys.executable, "-X", "importtime", "-m", "p3", *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported and not imported & {"prefect", "torch", "transformers", "sklearn", "requests"}
    assert not (tmp_path / "p3-warehouse").exists()


def test_a_dry_run_shows_what_would_be_stored_and_stores_nothing(p3, warehouse, tmp_path):
    ingest(warehouse, corpus(1))
    before = contents(warehouse), warehouse.batches()
    write_jsonl(tmp_path / "more.jsonl", [*corpus(2), row(5, rating="purple")])
    result = p3("ingest", "more.jsonl", "--dry-run", "--json")
    articles = lines(result)
    assert [(a["url"], a["side"], a["event_title"]) for a in articles] == [
        (each["url"], each["rating"], each["event_title"]) for each in corpus(2)
    ]
    assert all(article["split"] for article in articles)
    assert "Rows read 7 = stored 3 + merged as duplicates 3 + rejected 1" in result.stderr
    assert "more.jsonl row 7: rating 'purple'" in result.stderr
    assert (contents(warehouse), warehouse.batches()) == before


def test_query_formats_keep_text_as_text(p3, warehouse):
    headline = '=1+1 "[bold]é\x1b[2J'
    ingest(warehouse, [row(1, headline=headline)])
    sql = "SELECT headline, date, -1 AS n FROM Articles"
    assert lines(p3("query", sql, "--format", "jsonl")) == [{"headline": headline, "date": "2024-03-01", "n": -1}]
    assert p3("query", sql, "--format", "csv").stdout == 'headline,date,n\n"\'=1+1 ""[bold]é\x1b[2J",2024-03-01,-1\n'
    assert '=1+1 "[bold]é\ufffd[2J' in p3("query", sql).stdout
    parquet = p3("query", sql, "--format", "parquet", text=False).stdout
    assert pq.read_table(io.BytesIO(parquet))["headline"].to_pylist() == [headline]
    assert "headline_pairs" in p3("query", "SHOW TABLES").stdout


@pytest.mark.parametrize(
    ("sql", "message"),
    [("FROM artcles", "articles"), ("SELEC 1", "syntax error"), ("DROP VIEW articles", "cannot change it")],
)
def test_a_bad_query_gets_a_message(p3, sql, message):
    result = p3("query", sql)
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr


def test_stance_passes_ids_through_in_order_and_keeps_the_place_of_a_bad_row(p3, tmp_path):
    rows = [{"id": 9, "text": ARTICLE, "rating": "purple"}, {"id": "b", "text": ""}, {"id": 1, "text": "Tax cuts."}]
    result = p3("stance", write_jsonl(tmp_path / "a.jsonl", rows), "--json")
    first, empty, last = lines(result)
    assert list(first) == [
        "id",
        "stance",
        "slant",
        "p_left",
        "p_center",
        "p_right",
        "p_political",
        "reason",
        "is_trained_on",
    ]
    assert (first["id"], empty["id"], last["id"], empty["stance"]) == (9, "b", 1, None)
    assert first["p_left"] + first["p_center"] + first["p_right"] == pytest.approx(1)
    assert "row 2" in result.stderr
    assert lines(p3("stance", "-", "--json", input=ARTICLE)) == [pytest.approx(first | {"id": 1})]


def test_summarize_reads_a_url(p3, site):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in ARTICLE.split("\n\n"))
    url = site.serve("/wage", f"<html><body><article><h1>Council raises the wage</h1>{body}</article></body></html>")
    (line,) = lines(p3("summarize", url, "--method", "lead", "--json"))
    assert line["id"] == url and line["summary"].startswith("The Harrow County council")
    assert {line["article_stance"], line["summary_stance"]} <= {"left", "center", "right"}
    missing = p3("summarize", site.url("/gone"))
    assert missing.returncode == 2 and "404" in missing.stderr


def test_flip_takes_its_side_from_the_rating_the_outlet_or_the_flag(p3, tmp_path):
    rows = [{"headline": "A", "rating": "Lean Left"}, {"headline": "B", "outlet": "Fox News"}, {"headline": "C"}]
    found = lines(p3("flip", write_jsonl(tmp_path / "a.jsonl", rows), "--method", "copy", "--json"))
    assert [(f["from_side"], f["to_side"], f["flipped"]) for f in found] == [
        ("left", "right", "A"),
        ("right", "left", "B"),
        (None, None, None),
    ]
    found = lines(p3("flip", "-", "--method", "copy", "--to", "left", "--json", input="First one\n\nSecond one\n"))
    assert [(f["id"], f["flipped"]) for f in found] == [(1, "First one"), (2, "Second one")]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --sample --method guidde", "not one of guided"),
        ("run --sample --only flips", "The stages are"),
        ("evaluate --method copy --task summarize", "not one of guided"),
        ("evaluate --words 3", "15 to 300 words"),
        ("train stance --preset paper", "--preset does not go"),
        ("train flipper --labels a.csv", "--labels does not go"),
        ("train stance --learn-from guided", "prompted"),
        ("status --max-age soon", "such as 90m"),
        ("export artcles", "The tables are"),
        ("forget", "--outlet or --url"),
        ("deploy", "PREFECT_API_URL"),
    ],
)
def test_a_wrong_command_is_refused_before_anything_starts(p3, tmp_path, command, message):
    result = p3(*command.split())
    assert result.returncode == 2 and message in result.stderr and not list(tmp_path.iterdir())


def test_a_missing_model_is_named_with_the_way_to_supply_it(p3):
    result = p3(
        "summarize",
        "-",
        "--method",
        "plain",
        input=ARTICLE,
        env={"P3_SUMMARY_MODEL": "nobody/nothing", "HF_HUB_OFFLINE": "1"},
    )
    assert result.returncode == 1 and "hf download nobody/nothing" in result.stderr and "Traceback" not in result.stderr
