"""Files in the layouts that researchers bring, from the file to the warehouse's rows."""

import json

import pytest

from tasks.ingest import Dumps, ingest_dumps
from tasks.settings import Settings
from warehouse.runs import recorded_run

FILES = """
    babe-type.csv factiva-export.html fakenewsnet-mongo-date.json gdelt-seendate.csv mind-news.tsv nyt-api.json
    newsapi-author-html.json newsapi-headline-suffix.json newsapi-truncated.json nexis-export.docx nexis-export.txt
    ratings-allsider.csv ratings-mbfc.tsv saved-feed.rss url-ref-rss.csv"""


def ingest(warehouse, path, **options):
    with recorded_run(warehouse, "test") as run:
        return ingest_dumps(run, Settings(), Dumps((str(path),), **options))


def agrees(row, name, value):
    text = row.get("text") or ""
    if name == "text_start":
        return text.startswith(value) if value else not text
    if name == "text_lacks":
        return value not in text
    return (str(row[name]) if name == "date" and row[name] else row[name]) == value


@pytest.mark.parametrize("name", FILES.split())
def test_a_file_gives_its_expected_rows(warehouse, public_data, name):
    folder = public_data.parent / "faults"
    if not folder.is_dir():
        pytest.skip(f"needs the sample files in {folder}")
    cases = map(json.loads, (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines())
    expected = next(case["expected"] for case in cases if case["file"] == name)
    expected.pop("or_refused_naming", None)
    assert ingest(warehouse, folder / name).rejected == 0
    rows = warehouse.rows("FROM outlets" if expected.pop("holds", None) else "FROM articles")
    assert len(rows) == expected.pop("rows")
    assert any(all(agrees(row, *item) for item in expected.items()) for row in rows), rows


def test_sentences_of_one_article_are_all_kept_once(warehouse, tmp_path):
    rows = [f"It is {word}.,https://gull.example/a,Gull,left,No" for word in ("back", "late")]
    (path := tmp_path / "babe.csv").write_text("\n".join(["text,news_link,outlet,type,label_opinion", *rows]))
    assert [ingest(warehouse, path).stored for _ in range(2)] == [2, 0]
    assert warehouse.rows("SELECT text, url FROM articles ORDER BY text") == [
        {"text": f"It is {word}.", "url": "https://gull.example/a"} for word in ("back", "late")
    ]


def test_ingest_takes_an_encoding_and_names_the_columns_that_it_did_not_use(p3, tmp_path):
    (tmp_path / "news.csv").write_text("headline,mood,words\nŁódź votes,calm,2\n", "cp1250")
    result = p3("ingest", "news.csv", "--encoding", "cp1250", "--dry-run", "--json", "--no-group")
    assert json.loads(result.stdout)["headline"] == "Łódź votes"
    assert result.stderr.count("news.csv: these columns were not used: 'mood', 'words'") == 1
