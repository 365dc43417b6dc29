"""The body of a portal's article, by trafilatura, on a page that was first cut down to the one article."""

import re

from lxml import etree
from lxml.html import HtmlElement
from trafilatura import bare_extraction
from trafilatura.settings import Extractor

from p3core.scrape.portal_layout import join_sections
from p3core.scrape.portal_text import ends_a_sentence, prose_length, text_of

ENOUGH_PROSE = 600  # if the fast extractor finds fewer characters, trafilatura's slower ones are tried
_LEAST_FOR_TRAFILATURA = 400  # characters: trafilatura's minimum of 250, plus what it adds to shorter texts

_QUICK, _THOROUGH = (Extractor(output_format="python", fast=fast, comments=False) for fast in (True, False))
_POINTER = re.compile(r"\W{0,3}(?:related|(?:read|see) (?:more|also|next)|also read|more|watch)\b[\w ]{0,12}:", re.I)
_INVITATION = re.compile(r"(?:you (?:may|might) also|more (?:from|on|stories)|related|recommended)\b.{0,30}", re.I)


def read_body(tree: HtmlElement, headline: str | None) -> str:
    """The body, one paragraph per line, without the headline. Scripts and styles are removed from `tree` for speed."""
    etree.strip_elements(tree, "script", "style", "svg", "link", "template", with_tail=False)
    for paragraph in list(tree.iter("p")):
        if _is_pointer(paragraph):
            paragraph.drop_tree()
    text = _extract(tree, _QUICK)
    if join_sections(tree, text):
        text = max(text, _extract(tree, _QUICK), key=prose_length)
    if prose_length(text) < max(ENOUGH_PROSE, len(text) / 2):
        text = max(text, _extract(tree, _THOROUGH), key=_worth)
    titles = {headline, *map(text_of, tree.iter("h1"))}
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for number, line in enumerate(lines) if line and not (number < 3 and line in titles)]
    if len(text) < _LEAST_FOR_TRAFILATURA:
        lines = _own_paragraphs(tree, text, titles) or lines
    if lines and _INVITATION.fullmatch(lines[-1]):  # the heading of a list of links that was left out
        lines.pop()
    return "\n".join(lines)


def _own_paragraphs(tree: HtmlElement, text: str, titles: set[str | None]) -> list[str]:
    """Recover the paragraphs of a very short page, where trafilatura includes menus and may join all the lines."""
    found = map(text_of, tree.xpath("//p[not(ancestor::footer | ancestor::nav | ancestor::aside | ancestor::figure)]"))
    flat = " ".join(text.split())
    paragraphs = [paragraph for paragraph in found if paragraph and paragraph in flat]
    for known in filter(None, (*paragraphs, *titles)):
        flat = flat.replace(known, "", 1)
    is_all = len(flat.strip()) < sum(map(len, paragraphs)) and not any(map(ends_a_sentence, flat.split()))
    return paragraphs if is_all else []


def _worth(text: str) -> float:
    """Score an extraction: its prose length, with a small penalty for other text such as menus."""
    return prose_length(text) - (len(text) - prose_length(text)) / 10


def _extract(tree: HtmlElement, options: Extractor) -> str:
    return getattr(bare_extraction(tree, options=options), "text", None) or ""


def _is_pointer(paragraph: HtmlElement) -> bool:
    """A paragraph that only sends the reader elsewhere: "Related: ...", or a link in capitals."""
    if paragraph.find(".//a") is None:
        return False
    text = text_of(paragraph)
    linked = sum(len(text_of(link)) for link in paragraph.iter("a"))
    return linked > len(text) / 2 and bool(text.isupper() or _POINTER.match(text))
