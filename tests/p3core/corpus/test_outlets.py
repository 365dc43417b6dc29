import csv
import gzip
import json
from collections import Counter, defaultdict

import pytest

from p3core.corpus.outlets import Outlet, Outlets, outlet_key
from p3core.corpus.urls import domain_of
from p3core.records import RATINGS, side_of


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Fox News", ["fox", "Fox Online News", "Fox News Digital", "FOX NEWS (Online News)", "www.foxnews.com"]),
        ("Fox News (Opinion)", ["Fox News Opinion", "Fox News - Editorial", "Fox News (Opinion) "]),
        ("New York Times", ["nyt", "The New York Times", "New York Times - News", "NYTimes.com"]),
        ("Associated Press (Fact Check)", ["AP Fact Check", "Associated Press Fact Check"]),
        ("Harbor Ledger", ["  Harbor  Ledger (Web News)", "the harbor-ledger", "HarborLedger.com"]),
        ("Harbor Ledger (Opinion)", ["Harbor Ledger Editorial Board", "The Harbor Ledger - Opinion"]),
    ],
)
def test_spellings_resolve_to_one_name_whatever_the_url(name, spellings):
    outlets = Outlets()
    assert {outlets.resolve(spelling, "https://www.cnn.com/a") for spelling in spellings} == {name}


@pytest.mark.parametrize(
    ("name", "url", "resolved"),
    [
        (None, "http://ticker.blogs.cnn.com/a", "CNN"),
        ("Guest Writer - Right", "https://www.foxnews.com/a", "Fox News"),
        ("Guest Writer - Right", None, "Guest Writer - Right"),
        ("feeds.example", "https://www.npr.org/a", "NPR"),
        ("", "https://www.ledger.example/a", "ledger.example"),
        ("", "https://notcnn.com/a", "notcnn.com"),
        ("", "https://www.dispatch.com/a", "dispatch.com"),
        ("n/a", None, None),
        ("Public Opinion", None, "Public Opinion"),
        ("FactCheck.org", None, "FactCheck.org"),
    ],
)
def test_the_domain_stands_in_for_a_missing_name(name, url, resolved):
    assert Outlets().resolve(name, url) == resolved


def test_an_extra_entry_overrides_what_it_states_and_keeps_the_rest():
    outlets = Outlets(
        [
            Outlet("CNN (Online News)", "center", ("Cable News",), ("https://www.cnn.example/",), (), "p3.toml"),
            Outlet("cnn", feeds=("https://cnn.example/rss",)),
        ]
    )
    cnn = outlets.get("cable news")
    assert (cnn.name, cnn.rating, cnn.rating_source) == ("CNN", "center", "p3.toml")
    assert (cnn.domains, cnn.feeds) == (("cnn.com", "cnn.example"), ("https://cnn.example/rss",))
    assert outlets.resolve(None, "https://cnn.example/a") == "CNN"
    assert Outlets().get("CNN").rating == "lean left"
    assert outlets.get("Harbor Ledger") is None


def test_a_columnist_takes_no_domain_from_a_paper_or_platform():
    claims = {
        "Ida Moss": "nytimes.com",
        "Lev Tarn": "blogs.example",
        "Ana Ruiz": "blogs.example",
        "Ledger (Opinion)": "ledger.example",
    }
    outlets = Outlets(Outlet(name, "left", domains=(domain,)) for name, domain in claims.items())
    resolved = [outlets.resolve(None, f"https://{domain}/a") for domain in claims.values()]
    assert resolved == ["New York Times", "blogs.example", "blogs.example", "Ledger"]


def test_the_packaged_list_is_consistent_credited_and_balanced():
    outlets = Outlets()
    for outlet in outlets:
        assert outlet.rating in RATINGS and outlet.rating_source.startswith("AllSides 20")
        assert {outlets.resolve(name, None) for name in (outlet.name, *outlet.aliases)} == {outlet.name}
        assert all(outlets.resolve(None, f"https://{domain}/a") == outlet.name for domain in outlet.domains)
    assert len({outlet_key(outlet.name) for outlet in outlets}) == len(list(outlets))
    assert Counter(side_of(outlet.rating) for outlet in outlets if outlet.feeds) == {"left": 8, "center": 8, "right": 8}


def test_abcs_feed_is_read_where_it_has_moved_to():
    assert [domain_of(url) for url in Outlets().get("ABC News").feeds] == ["abcnews.com"]


def test_packaged_ratings_are_those_that_allsides_showed(public_data):
    outlets = Outlets()
    with gzip.open(public_data / "allsides-events.jsonl.gz") as lines:
        shown = {(outlets.get(row["outlet"]), row["rating"].lower()) for row in map(json.loads, lines)}
    assert {(outlet.name, rating) for outlet, rating in shown if outlet and outlet.rating != rating} == set()


def test_no_two_publishers_of_the_ratings_table_merge(public_data):
    outlets, domains = Outlets(), defaultdict(set)
    with (public_data / "outlet-ratings-2022.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            domains[outlets.resolve(row[""], None)] |= {domain_of(row["url"])} - {None}
    assert len(domains) > 1200
    assert {name: found for name, found in domains.items() if len(found) > 1} == {}
