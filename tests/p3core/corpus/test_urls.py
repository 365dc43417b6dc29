import pytest
from hypothesis import given
from hypothesis import strategies as st

from p3core.corpus.urls import canonical_url, domain_of, url_key


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        (" HTTP://WWW.Ledger.example/News/A#top ", "http://www.ledger.example/News/A"),
        ("www.ledger.example/a?b=2&utm_source=x&a=1&fbclid=y", "https://www.ledger.example/a?b=2&a=1"),
        ("http://ada:invented@127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("https://www.nytimes.com/a.html?hp&action=click&ref=us", "https://www.nytimes.com/a.html"),
        ("https://ledger.example/?action=read&ref=7", "https://ledger.example/?action=read&ref=7"),
        ("https://ledger.example/a?ref=rss&source=twitter_share&src=7", "https://ledger.example/a?src=7"),
        ("https://ledger.example/#/story/1?utm_source=x", "https://ledger.example/#/story/1"),
        ("https://ledger.example/a#/", "https://ledger.example/a"),
        ("https://web.archive.org/web/20200101000000id_/https://ledger.example/a", "https://ledger.example/a"),
        ("/web/20200101000000/http:/ledger.example/a", "http://ledger.example/a"),
    ],
)
def test_canonical_url(url, canonical):
    assert canonical_url(url) == canonical


@pytest.mark.parametrize(
    "url", [None, "", "n/a", "/a", "ftp://a.example/b", "mailto:a@b.example", "http://", "a.example/" + "x" * 9000]
)
def test_what_is_not_a_web_address_gives_none(url):
    assert (canonical_url(url), url_key(url), domain_of(url)) == (None, None, None)


@pytest.mark.parametrize(
    "url",
    [
        "http://www.ledger.example:80/news/café/?b=2&a=1",
        "https://m.ledger.example/news/caf%C3%A9?a=1&amp;b=2&utm_medium=rss",
        "https://amp.ledger.example/news/café/amp/?a=1&b=2&amp",
        "https://ledger.example:443/amp/news/café/index.html?a=1&b=2&outputType=amp",
        "https://ledger.example/news/café.amp?a=1&b=2",
        "https://ledger-example.cdn.ampproject.org/c/s/www.ledger.example/news/café?a=1&b=2",
        "https://www.google.com/amp/s/ledger.example/news/café?a=1&b=2",
    ],
)
def test_copies_share_a_key_and_a_domain(url):
    assert (url_key(url), domain_of(url)) == ("ledger.example/news/café?a=1&b=2", "ledger.example")


def test_different_articles_keep_different_keys():
    tails = ["/?p=1", "/?p=2", "/a", "/A", ":8000/a", "/a/ample", "/a/le", "/a?id=1", "/a/camp", "/%E9", "/%E8"]
    tails += ["/a#/story/1", "/a#/story/2", "/#!/a", "/#!/b", "/a#post-1", "/a#post-2", "/a?ref=1", "/a?ref=2"]
    assert len({url_key(f"https://ledger.example{tail}") for tail in tails} - {None}) == len(tails)


@pytest.mark.parametrize("url", ["ledger.example", "https://ledger.example/index.html", "ledger.example/?utm_source=x"])
def test_a_home_page_has_no_key(url):
    assert (url_key(url), domain_of(url)) == (None, "ledger.example")


@given(st.text("ab./?&=#:%@", max_size=30))
def test_a_canonical_url_stays_as_it_is_and_keeps_its_key(tail):
    url = f"https://ledger.example/{tail}"
    canonical = canonical_url(url)
    assert (canonical_url(canonical), url_key(canonical)) == (canonical, url_key(url))
