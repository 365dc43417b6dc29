"""Invented articles, as newspaper databases export them and as feeds hold them."""

import datetime as dt
import io
import zipfile

import pytest

from p3core.errors import InputError

BODY = ["The ferry is back in Tern Bay, the harbour board said.", "OAKE: It’s late."]
OLDER_NEXIS = """Download Request: All Documents

          {n} of 2 DOCUMENTS

               The Gull

        March 4, 2021 Thursday
             Late Edition

Ferry {n} returns
to the bay

BYLINE: By Ann Oake

SECTION: NEWS; Pg. 6

LENGTH: 14 words

The ferry is back in Tern Bay,
the harbour board said.

OAKE: It’s late.

LOAD-DATE: March 9, 2021

        Copyright 2021 The Gull
"""
COVER = ["Date and Time: March 9, 2021", "Documents (2)", "1. Ferry 1 returns to the bay", "Search Terms: ferry"]
NEXIS_UNI = [
    *("Ferry {n} returns to the bay", "The Gull", "March 4, 2021 Thursday 9:00 PM EST", "Copyright 2021 The Gull"),
    *("Section:\xa0NEWS; Pg. 6", "Length:\xa014 words", "Byline:\xa0Ann Oake", "Body", *BODY, "Graphic", "A photo"),
    *("Load-Date:\xa0March 9, 2021", "End of Document"),
]
PARAGRAPHS = "".join(f'<p class="articleParagraph enarticleParagraph">{part}</p>' for part in BODY)
FACTIVA = (
    '<div id="article-{n}" class="article"><div class="article enArticle"><div>NEWS</div><div id="hd">'
    '<span class="enHeadline">Ferry {n} returns to the bay</span></div><div class="author">By Ann Oake</div>'
    "<div>14 words</div><div>4 March 2021</div><div>21:00</div><div>The Gull</div><div>GULL</div>"
    f"{PARAGRAPHS}<p>Document GULL000020210304eh3400001</p></div></div>"
)
CODES = {"SE": "NEWS", "HD": "Ferry {n} returns to the bay", "BY": "Ann Oake", "WC": "14 words", "PD": "4 March 2021"}
CODED_FACTIVA = "<div class='article enArticle'><table>{}</table></div>".format(
    "".join(
        f'<tr><td class="index"><b>{code}</b>&nbsp;</td><td>{value}</td></tr>'
        for code, value in (CODES | {"SN": "The Gull", "LP": PARAGRAPHS}).items()
    )
)


def twice(template):
    return "".join(template.format(n=n) for n in (1, 2))


def as_word(lines):
    body = "".join(f"<w:p><w:r><w:t>{line[:4]}</w:t></w:r><w:r><w:t>{line[4:]}</w:t></w:r></w:p>" for line in lines)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return packed.getvalue()


UNI_LINES = COVER + twice("\n".join(NEXIS_UNI) + "\n").splitlines()
EXPORTS = {
    "older.TXT": twice(OLDER_NEXIS).replace("\n", "\r\n"),
    "uni.DOCX": as_word(UNI_LINES),
    "uni": as_word(UNI_LINES),
    "uni.txt": "\n".join(UNI_LINES).encode("utf-16"),
    "factiva.htm": f"<html><body>{twice(FACTIVA)}</body></html>",
    "coded.html": f"<html><body>{twice(CODED_FACTIVA)}</body></html>",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_articles(read, name):
    articles = read(name, EXPORTS[name])
    assert [article.headline for article in articles] == [f"Ferry {n} returns to the bay" for n in (1, 2)]
    assert {(a.text, a.is_excerpt, a.outlet, a.date, a.authors, a.topic) for a in articles} == {
        ("\n\n".join(BODY), False, "The Gull", dt.date(2021, 3, 4), "Ann Oake", "NEWS")
    }


def test_a_text_far_short_of_its_stated_length_is_an_excerpt(read):
    assert read("a.html", EXPORTS["factiva.htm"].replace("14 words", "1,400 words"))[0].is_excerpt


@pytest.mark.parametrize(("name", "content"), [("a.docx", as_word(UNI_LINES[:-5])), ("a.html", twice(FACTIVA)[:-90])])
def test_an_export_that_is_cut_off_rejects_its_last_article(read, name, content):
    first, last = read(name, content)
    assert first.headline and "is cut off" in last.reason


@pytest.mark.parametrize("name", ["a.rss", "a.xml", "a.html", "a"])
@pytest.mark.parametrize(
    "feed",
    [
        "<rss version='2.0'><channel><title>The Gull</title><item><title>Ferry</title>"
        "<link>https://gull.example/a</link><description>It sails.</description></item></channel></rss>",
        "<?xml version='1.0'?>\n<!-- saved -->\n"
        "<feed xmlns='http://www.w3.org/2005/Atom'><title>The Gull</title><entry>"
        "<title>Ferry</title><link href='https://gull.example/a'/><summary>It sails.</summary></entry></feed>",
    ],
)
def test_a_saved_feed_gives_excerpts(read, name, feed):
    [a] = read(name, feed)
    assert (a.headline, a.text, a.is_excerpt, a.outlet) == ("Ferry", "It sails.", True, "The Gull")
    with pytest.raises(InputError, match="feed that is truncated"):
        read(name, feed[:-12])


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        (
            "a.csv",
            "<?xml version='1.0'?>\n<urlset>\n<title>\nFerry\n</title>\n</urlset>",
            "XML that starts with <urlset>",
        ),
        ("a.txt", "Notes\n\nBody\nThe ferry is back.\nIt is late.\n", "plain text"),
        ("a.docx", as_word(["A letter"]), "a Word document"),
        ("a.rtf", "{\\rtf1\\ansi\nBody\nFerry}", "an RTF document"),
        ("a.txt", "Ferry\nText\nDocument GULL000020210304eh3400001\n", "a Factiva export"),
        ("a.html", "<html><body><span>1 of 2 DOCUMENTS</span></body></html>", "a Nexis export in HTML"),
        ("a.csv", "20210304120000-1\t20210304120000" + "\tx" * 25, "one of GDELT's raw tables"),
        ("a.db", b"SQLite format 3\0", "an SQLite database"),
    ],
)
def test_a_file_that_is_not_understood_is_refused_by_name(read, name, content, kind):
    with pytest.raises(InputError, match=f"{name}: is {kind}"):
        read(name, content)
