import csv
import datetime as dt
from xml.etree import ElementTree

import openpyxl
import pytest
from bs4 import BeautifulSoup

from p3core.errors import InputError
from tasks.analyse.topics import analyse_topics
from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.corpus.stories import join_stories
from tasks.corpus.topics import assign_topics
from tasks.publish.brief import write_brief
from tasks.publish.brief.subject import Subject
from tasks.publish.brief.tables import read_brief
from tasks.upkeep.forget import forget, request_for
from tests.news import border_news, everything_stored, ingest, row, score_nonsense
from warehouse.runs import Run, recorded_run
from warehouse.store import Warehouse

ODD = '=HYPERLINK("x") <script>alert(1)</script> $5 \\frac \x01'


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("brief") / "warehouse")
    odd = {"event_title": ODD, "url": "javascript:alert(1)"}
    ingest(
        warehouse,
        [each | odd if "event_id" in each and "Paper 2" in each["outlet"] else each for each in border_news()][::-1],
    )
    with recorded_run(warehouse, "test") as run:
        for step in (join_stories, assign_topics, score_nonsense, analyse_topics):
            step(run)
    return warehouse


def terms(rows, side):
    return [row["term"] for row in rows if row["side"] == side]


def test_a_brief_has_shares_of_output_framing_phrases_and_people(news):
    brief = read_brief(news, Subject("IMMIGRATION"))
    assert [(row["side"], row["n"], row["share"]) for row in brief.coverage] == [("left", 60, 0.25), ("right", 60, 0.5)]
    assert (brief.coverage[0]["ci_low"], brief.coverage[0]["ci_high"]) == pytest.approx((0.1994, 0.3084), abs=1e-4)
    assert len(brief.framing) == 10 and "cruel" in brief.framing[0]["left_sentence"]
    assert "amnesty" in brief.framing[0]["right_sentence"]
    left, right = (" ".join(terms(brief.phrases, side)) for side in ("left", "right"))
    assert "undocumented families" in left and "illegal aliens" in right
    assert "gazers" not in left + right and "reckon" not in left + right  # one outlet's, and on every subject
    assert all(row["term"] in row["example"] for row in brief.phrases)
    assert [terms(brief.people, side) for side in ("left", "right")] == [["Rosa Delgado"], ["Carl Whitmore"]]


def test_the_stored_tables_say_what_the_brief_says_and_are_made_once(news):
    brief = read_brief(news, Subject("immigration"))
    stored = news.rows("FROM topic_terms WHERE topic = 'Immigration'")
    assert {(r["term"], r["z"]) for r in stored} == {(r["term"], r["z"]) for r in (*brief.phrases, *brief.people)}
    sentences = {row["sentence"] for row in news.rows("FROM framing_sentences WHERE side = 'left'")}
    assert sentences == {row["left_sentence"] for row in brief.framing}
    batches = news.batches()
    analyse_topics(Run(news))
    assert news.batches() == batches


def test_a_search_and_a_period_choose_the_articles(news):
    brief = read_brief(news, Subject('"illegal aliens"', dt.date(2024, 3, 3), dt.date(2024, 3, 4)))
    assert [(row["n"], row["n_output"]) for row in brief.coverage] == [(0, 24), (6, 12)] and not brief.phrases
    with pytest.raises(InputError, match="no article in that period has the topic Immigration"):
        read_brief(news, Subject("immigration", dt.date(2025, 1, 1)))


def test_the_files_hold_odd_text_as_text_and_replace_an_earlier_brief(p3, news, tmp_path):
    result = p3("brief", "immigration", "--warehouse", news.folder)
    assert result.stdout.startswith("The right gave Immigration 50.0% of its articles, and the left 25.0%.")
    folder = tmp_path / "brief-immigration"
    page = BeautifulSoup((folder / "brief.html").read_text(), "lxml")
    assert "<script>alert(1)</script>" in page.text and not page.select("script, a[href^=javascript]")
    assert len(page.select("img")) == len(list(folder.glob("*.png"))) == 5
    with (folder / "framing.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["event_title"].startswith("'=HYPERLINK")

    (folder / "notes.txt").write_text("mine")
    write_brief(news, Subject("immigration"), folder, "svg", "xlsx")
    assert {file.suffix for file in folder.iterdir()} == {".html", ".svg", ".xlsx", ".txt"}
    assert "HYPERLINK" in "".join(ElementTree.parse(folder / "framing.svg").getroot().itertext())
    cell = openpyxl.load_workbook(folder / "tables.xlsx")["framing"]["A2"]
    assert cell.value.startswith("=HYPERLINK") and cell.data_type == "s"


def test_a_file_of_the_users_own_is_not_replaced(news, tmp_path):
    (tmp_path / "outlets.csv").write_text("my ratings")
    with pytest.raises(InputError, match=r"outlets\.csv is not part of a brief"):
        write_brief(news, Subject("immigration"), tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my ratings"]


def test_a_brief_says_what_it_cannot_tell(warehouse, tmp_path):
    ingest(warehouse, [row(1, text="Tariffs rose.", date=None), row(2, headline="Tariffs fell", text=None)])
    _, findings = write_brief(warehouse, Subject("tariff"), tmp_path / "brief")
    assert [finding.partition(":")[0] for finding in findings] == [
        "No article of the right was collected, so the sides cannot be compared.",
        "There is no verdict on blindspots",
        "Framing is not compared",
        "No phrase sets a side apart",
    ]


@pytest.mark.parametrize("rows", [[row(1, "center")], [row(1, "left", text=None), row(2, "right", text=None)]])
def test_news_without_left_and_right_texts_has_no_phrases(warehouse, rows):
    ingest(warehouse, rows)
    with recorded_run(warehouse, "test") as run:
        for step in (assign_topics, register_starters, analyse_topics):
            step(run)
    assert warehouse.rows("SELECT analysis FROM analyses") == [{"analysis": "topics"}]
    assert not warehouse.rows("FROM topic_terms")


def test_a_forgotten_article_takes_its_sentences_with_it(news):
    example = news.rows("SELECT url, example FROM topic_terms JOIN articles USING (article_id) WHERE url LIKE 'http%'")[
        0
    ]
    assert example["example"] in everything_stored(news)
    with recorded_run(news, "forget", alone=True) as run:
        forget(run, request_for(news, Settings(), [], [example["url"]]))
    assert example["example"] not in everything_stored(news)
