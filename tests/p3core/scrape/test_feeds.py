import base64
import datetime as dt

import pytest

from p3core.errors import InputError
from p3core.records import Article, Reject
from p3core.scrape.feeds import parse_feed, read_feed

URL = "https://ledger.example/feeds/all.xml"


def rss(*items):
    return (
        '<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Ledger</title>'
        f"{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
    )


def test_an_rss_item_becomes_an_excerpt():
    feed = rss(
        """<title>Ferry &amp;amp; café reopen</title><link>/news/ferry?id=7&amp;part=2</link>
        <pubDate>Tue, 04 Mar 2025 22:30:00 -0500</pubDate>
        <dc:creator>Ida Moss</dc:creator><dc:creator>Lev Tarn</dc:creator>
        <description><![CDATA[<figure><figcaption>A boat</figcaption></figure><p>The <b>ferry</b>&#8217;s
        back.</p><script>track()</script><!-- ad --><p>Fares&nbsp;rose.</p>
        <p>The post <a href="/x">Ferry</a> appeared first on Ledger.</p>]]></description>"""
    )
    assert parse_feed(feed.encode(), URL, "Ledger") == [
        Article(
            URL,
            1,
            "Ferry & café reopen",
            "The ferry’s back.\n\nFares rose.",
            is_excerpt=True,
            outlet="Ledger",
            url="https://ledger.example/news/ferry?id=7&part=2",
            date=dt.date(2025, 3, 4),
            authors="Ida Moss, Lev Tarn",
        )
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_an_atom_entry_in_its_declared_encoding(encoding):
    feed = f"""<?xml version="1.0" encoding="{encoding}"?>
        <feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://post.example/2025/"><entry>
        <title>Señora says &lt;b&gt; is a tag</title><link rel="enclosure" href="a.mp3"/><link href="tag"/>
        <updated>2025-06-01T08:00:00Z</updated><author><name>Ana Ruiz</name></author><summary>Short.</summary>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">One.<br/>Two.</div></content></entry></feed>"""
    (article,) = parse_feed(feed.encode(encoding), URL, None)
    assert (article.headline, article.text) == ("Señora says <b> is a tag", "One.\n\nTwo.")
    assert (article.url, article.authors) == ("https://post.example/2025/tag", "Ana Ruiz")
    assert article.date == dt.date(2025, 6, 1)


def test_a_bad_entry_is_rejected_and_the_others_are_kept():
    feed = rss(
        "<title>No link</title><guid>4711</guid>",
        "<title>Not the web</title><link>mailto:desk@ledger.example</link>",
        "<link>/empty</link><description><![CDATA[<img src='a.png'>]]></description>",
        "<title>Salt & half an emoji &#55357;</title><guid>https://ledger.example/salt</guid><pubDate>soon</pubDate>",
    )
    assert parse_feed(feed.encode(), URL, "Ledger") == [
        Reject(URL, 1, "the entry has no http(s) link"),
        Reject(URL, 2, "the entry has no http(s) link"),
        Reject(URL, 3, "the entry has neither title nor text"),
        Article(URL, 4, "Salt & half an emoji", is_excerpt=True, outlet="Ledger", url="https://ledger.example/salt"),
    ]


def test_a_feed_may_be_empty():
    assert parse_feed(rss().encode(), URL, None) == []


@pytest.mark.parametrize("content", [b"", b"{}", b"<!DOCTYPE html><html><h1>Just a moment</h1></html>", b"\n" * 9000])
def test_what_is_not_a_feed_is_an_error(content):
    with pytest.raises(InputError, match=r"all\.xml is not an RSS or Atom feed"):
        parse_feed(content, URL, None)


def test_content_is_never_taken_for_a_place_to_read_from(site, tmp_path):
    feed = rss("<title>Elsewhere</title><link>/a</link>")
    (tmp_path / "<a>").write_text(feed)
    for place in (str(tmp_path / "<a>"), site.serve("/<a>", feed)):
        with pytest.raises(InputError):
            parse_feed(place.encode(), URL, None)
    assert len(parse_feed(f'<!DOCTYPE rss SYSTEM "{site.serve("/dtd")}">{feed}'.encode(), URL, None)) == 1
    assert site.paths == []


def test_entity_declarations_are_refused():
    feed = '<!DOCTYPE rss [\n<!ENTITY a "text">\n]>' + rss("<title>&a;</title><link>/a</link>")
    with pytest.raises(InputError, match="declares XML entities"):
        parse_feed(feed.encode(), URL, None)


@pytest.mark.parametrize("prefix", ["media", "m"])
@pytest.mark.parametrize("own", ["", "<description>Fares rose.</description>"])
def test_a_photos_caption_is_neither_text_nor_headline(prefix, own):
    photo = f"""<{prefix}:content url="a.jpg" xmlns:{prefix}="http://search.yahoo.com/mrss/">
        <{prefix}:title>Pier</{prefix}:title>
        <{prefix}:description>A ferry lies at the eastern pier on Tuesday.</{prefix}:description></{prefix}:content>"""
    rest = f"<title>Ferry</title><link>/a</link>{own}"
    for article in parse_feed(rss(photo + rest, rest + photo).encode(), URL):
        assert (article.headline, article.text) == ("Ferry", "Fares rose." if own else None)


def test_the_charset_of_the_http_header_is_used():
    feed = rss("<title>Паром вернулся</title><link>/a</link>").encode("koi8-r")
    assert read_feed(feed, URL, content_type="text/xml; charset=KOI8-R").records[0].headline == "Паром вернулся"


@pytest.mark.parametrize("headline", ["The city’s café reopens", "Mayor says “no” to the café"])
def test_a_stray_byte_garbles_no_other_entry(headline):
    feed = rss(f"<title>{headline}</title><link>/a</link><dc:creator>Ana Muñoz</dc:creator>", "<title>(c)</title>")
    article, _ = read_feed(feed.encode().replace(b"(c)", b"\xa9"), URL).records
    assert (article.headline, article.authors) == (headline, "Ana Muñoz")


def test_an_enclosure_is_not_the_entrys_link_and_the_next_page_is_named():
    feed = read_feed(
        b"""<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="?page=2"/><entry><title>Ferry</title>
        <link href="/ferry"/><link rel="enclosure">https://img.ledger.example/a.jpg</link></entry></feed>""",
        URL,
    )
    assert (feed.records[0].url, feed.next_url) == ("https://ledger.example/ferry", f"{URL}?page=2")


def test_a_google_news_entry_is_its_publishers():
    ids = (b'\x08\x13"\x1ahttps://post.example/ferry\xd2\x01\x00', b'\x08\x13"\x0cAU_yqLabcdef')
    links = [f"https://news.google.com/rss/articles/{base64.urlsafe_b64encode(i).decode().strip('=')}" for i in ids]
    rest = """<title>Ferry is back - Tarn Post</title><source url="https://post.example">Tarn Post</source>
        <description>&lt;a&gt;Ferry is back&lt;/a&gt; Tarn Post</description>"""
    records = parse_feed(rss(*(f"<link>{link}</link>{rest}" for link in links)).encode(), URL, "Google")
    assert [article.url for article in records] == ["https://post.example/ferry", links[1]]
    assert {(a.headline, a.outlet, a.text) for a in records} == {("Ferry is back", "Tarn Post", None)}


def test_a_saved_feed_takes_its_site_and_outlet_from_its_channel():
    items = (
        "<link>/a</link><description>Fares rose.&lt;a href='/a'&gt;Full story&lt;/a&gt;</description>",
        "<link>https://post.example/b</link><title>Elsewhere</title>",
    )
    feed = rss(*items).replace("Ledger</title>", "Politics | Ledger</title><link>https://ledger.example/</link>")
    own, other = parse_feed(feed.encode(), "saved.rss")
    assert (own.url, own.outlet, own.text, other.outlet) == ("https://ledger.example/a", "Ledger", "Fares rose.", None)
