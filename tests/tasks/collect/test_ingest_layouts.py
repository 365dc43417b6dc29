"""Files in the layouts that researchers bring, from the file to the warehouse's rows."""

import json

import pytest

from p3core.errors import InputError
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import Settings
from tests.samples import assert_stored
from warehouse.runs import recorded_run

FILES = """
    babe-type.csv factiva-export.html fakenewsnet-mongo-date.json gdelt-seendate.csv mind-news.tsv nyt-api.json
    newsapi-author-html.json newsapi-headline-suffix.json newsapi-truncated.json nexis-export.docx nexis-export.txt
    ratings-allsider.csv ratings-mbfc.tsv saved-feed.rss url-ref-rss.csv page-author-nested-list.html
    page-gb2312-label-gbk-text.html page-hidden-block.html page-live-blog.html page-one-bad-byte.html
    page-schema-person.html page-sibling-blocks.html page-time-js-date.html page-url-date.html"""
FRONT = "page-section-front.html"


def ingest(warehouse, path, **options):
    with recorded_run(warehouse, "test") as run:
        return ingest_dumps(run, Settings(), Dumps((str(path),), **options))


@pytest.mark.parametrize("name", FILES.split())
def test_a_file_gives_its_expected_rows(warehouse, samples, name):
    path, expected = samples[name]
    assert ingest(warehouse, path).rejected == 0
    assert_stored(warehouse, expected)


def test_a_saved_section_front_is_refused(warehouse, samples):
    with pytest.raises(InputError, match="front or section page"):
        ingest(warehouse, samples[FRONT][0])
    assert warehouse.rows("FROM articles") == []


def test_every_sample_has_a_test(samples):
    assert samples.keys() == {*FILES.split(), FRONT, "feed-enclosure-link.atom"}  # see scrape/test_feeds.py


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
