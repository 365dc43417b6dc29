import csv
import datetime as dt
import io

import pytest

import p3 as api
from p3core.errors import InputError
from tests.news import ingest, row
from warehouse.errors import QueryError
from warehouse.store import Warehouse

TEXTS = [
    "The police saw sea ice at the border.",
    "ICE agents toured the Border  Wall, and then a second border wall.",
    "A wall of tariffs stands at the border; García's aides don't mind.",
    None,
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("search") / "warehouse")
    rows = [
        row(
            n,
            "right" if n % 2 else "left",
            headline=f"{'Tariff news' if n == 3 else 'News'} {n}",
            text=text,
            date=f"2024-03-0{n + 1}",
        )
        for n, text in enumerate(TEXTS)
    ]
    ingest(warehouse, rows)
    return warehouse.folder


@pytest.mark.parametrize(
    ("query", "options", "found"),
    [
        ("ICE", {}, [1]),
        ("ice", {}, [1, 0]),
        ("border wall", {}, [2, 1]),
        ("“border wall”", {}, [1]),
        ("tariff", {}, [3, 2]),
        ('"tariff"', {}, [3]),
        ("poli* OR agents border", {}, [1, 0]),
        ("news -border", {}, [3]),
        ("garcía don't'; --", {}, [2]),
        ("garc", {}, []),
        ("border", {"since": "2024-03-02", "until": dt.date(2024, 3, 2)}, [1]),
        ("border", {"side": "left", "limit": 1}, [2]),
        ("border", {"outlet": "right herald"}, [1]),
        ("border", {"sort": "relevance"}, [1, 2, 0]),
    ],
)
def test_words_phrases_and_dates(folder, query, options, found):
    assert [int(each["headline"][-1]) for each in api.search(query, warehouse=folder, **options)] == found


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("-border", {}, "no word to look for"),
        ("(a OR b) c", {}, "brackets"),
        ("a", {"since": "2024-03-02", "until": "2024-03-01"}, "after its end"),
        ("a", {"since": "March"}, "not a date"),
        ("a", {"topic": "knitting"}, "The topics are Abortion"),
    ],
)
def test_a_search_that_cannot_be_meant_is_refused(folder, query, options, message):
    with pytest.raises((QueryError, InputError), match=message):
        api.search(query, warehouse=folder, **options)


def test_the_command_shows_the_words_in_context_and_says_where_it_stops(p3, folder):
    result = p3("search", "border", "--limit", 1, "--warehouse", folder)
    assert result.stdout.splitlines()[:3] == ["2024-03-03 · Left Herald · left", "  News 2", f"  {TEXTS[2]}"]
    assert "3 articles match. These are the first 1" in result.stderr
    assert (
        len(list(csv.DictReader(io.StringIO(p3("search", "news", "--format", "csv", "--warehouse", folder).stdout))))
        == 4
    )
