"""Factiva's HTML exports, in "Article Format" with or without its table of field codes."""

import re
from collections.abc import Iterator
from typing import Any

from p3core.dumps.formats.exports import export_row
from p3core.dumps.limits import MAX_ROW_CHARS
from p3core.dumps.table import Row, Table
from p3core.dumps.text import Text

_ARTICLE = re.compile(r"""class\s*=\s*["']article\s+\w{2,4}Article["']""")
_ARTICLES = (
    '//div[starts-with(normalize-space(@class), "article ") and contains(@class, "Article")]'
    '[not(.//div[starts-with(normalize-space(@class), "article ")])]'
)
_CODES = {"HD": "headline", "BY": "byline", "PD": "date", "SN": "source", "SE": "section", "WC": "length", "AN": "id"}
_LENGTH = re.compile(r"[\d,. ]+ \w+")  # "640 words", in the language of the account
_TIME = re.compile(r"\d\d?:\d\d\b.{0,10}")


def is_factiva_page(text: Text) -> bool:
    return bool(_ARTICLE.search(text.head))


def read_factiva(text: Text) -> Table:
    return Table(text.origin, _rows(text))


def _rows(text: Text) -> Iterator[Row]:
    from lxml import html

    markup = text.whole(MAX_ROW_CHARS, "a Factiva export")
    page = html.fromstring(markup.encode(errors="surrogateescape"), parser=html.HTMLParser(encoding="utf-8"))
    articles, fault = page.xpath(_ARTICLES), text.fault_in(markup)
    for position, article in enumerate(articles, 1):
        for line_break in article.iter("br"):
            line_break.tail = f" {line_break.tail or ''}"
        cells = _coded(article) or _uncoded(article)
        paragraphs = _texts(article, './/*[contains(@class, "articleParagraph")]')
        if not fault and position == len(articles) and "id" not in cells and "</html>" not in markup.lower():
            fault = "is cut off: the Factiva export ends before this article's document number"
        if "id" in cells:
            cells["id"] = cells["id"].rpartition(" ")[2]
        yield export_row(position, cells, paragraphs, cells.pop("length", ""), fault)


def _coded(article: Any) -> dict[str, str]:
    rows = (_texts(row, "td") for row in article.xpath('.//tr[td[@class="index"]]'))
    return {_CODES.get(row[0], row[0]): row[1] for row in rows if len(row) == 2 and row[0] not in ("LP", "TD")}


def _uncoded(article: Any) -> dict[str, str]:
    """Only the headline and byline are marked. The count of words is followed by the date, a time and the source."""
    lines = _texts(article, 'div[not(@id="hd") and not(@class="author")]')
    start = next((at for at, line in enumerate(lines) if _LENGTH.fullmatch(line)), len(lines))
    details = (line for line in lines[start:] if not _TIME.fullmatch(line))
    marked = {
        "headline": _texts(article, './/*[@id="hd" or contains(@class, "Headline")]'),
        "byline": _texts(article, 'div[@class="author"]'),
        "section": _texts(article, 'div[following-sibling::div[@id="hd"]]'),
        "id": _texts(article, 'p[not(@class)][starts-with(normalize-space(), "Do")]')[-1:],
    }
    cells = {name: texts[0] for name, texts in marked.items() if texts}
    return cells | dict(zip(("length", "date", "source"), details, strict=False))


def _texts(element: Any, path: str) -> list[str]:
    return [text for found in element.xpath(path) if (text := " ".join(found.text_content().split()))]
