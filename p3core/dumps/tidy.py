"""Removes what an exporter added to a headline, byline or text: markup, the outlet's name or a truncation note."""

import ast
import html
import re
from contextlib import suppress

from p3core.corpus.outlets import outlet_key

_INLINE_MARKUP = re.compile(r"</(?:a|b|i|em|strong|span|p|div|li|mark)>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});", re.IGNORECASE)
_BLOCK_MARKUP = re.compile(r"</(?:p|li|div)>", re.IGNORECASE)
_SUFFIX = re.compile(r" [-–—|·»] (?=[^|]{2,60}$)")
_BY = re.compile(r"by[ :]\s*", re.IGNORECASE)
_BYLINE_PARTS = re.compile(r"[,;|] ?| [-–—/] | for ")
_CHARS_LEFT = re.compile(r"\[\+?\d+ (?:chars|characters|symbols)\]$")  # NewsAPI and GNews
_CUT = re.compile(r"\[(?:…|\.\.\.)\]$|(?:…|\.\.\.) ?(?:read more|continue reading)\W{0,3}$", re.IGNORECASE)
_MAX_TEASER_CHARS = 600  # a longer text that ends in dots may well be whole


def tidy_headline(headline: str, outlet: str | None) -> str:
    headline = _one_line(headline, " ")
    for mark in _SUFFIX.finditer(headline) if outlet else ():
        if outlet_key(headline[mark.end() :]) == outlet_key(outlet or ""):
            return headline[: mark.start()]
    return headline


def tidy_authors(authors: str, outlet: str | None) -> str:
    if authors.startswith("[") and len(authors) < 2000:  # a list, as pandas writes one into a CSV file
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            authors = ", ".join(ast.literal_eval(authors))
    authors = _one_line(authors, ", ")
    if by := _BY.match(authors):
        authors = authors[by.end() :]
    if outlet and outlet in authors:
        people = [part for part in _BYLINE_PARTS.split(authors) if outlet_key(part) != outlet_key(outlet)]
        if people and not any(outlet in person for person in people):
            return ", ".join(people)
    return authors


def tidy_text(text: str) -> tuple[str, bool]:
    """The text, and whether it says that it was cut short."""
    is_cut = False
    if text[-1] == "]" and (note := _CHARS_LEFT.search(text, len(text) - 30)):
        text, is_cut = text[: note.start()].rstrip(), True
    if (text[:1] == "<" or text[-1:] == ">") and _BLOCK_MARKUP.search(text):
        text = _without_markup(text, "\n\n")
    end = text[-25:]
    if "…" in end or "..." in end:
        is_teaser = len(text) <= _MAX_TEASER_CHARS and end.endswith(("…", "..."))
        is_cut = is_cut or is_teaser or bool(_CUT.search(end))
    return text, is_cut


def _one_line(text: str, joiner: str) -> str:
    if "<" in text and _INLINE_MARKUP.search(text):
        return _without_markup(text, joiner)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _without_markup(markup: str, joiner: str) -> str:
    from p3core.text.markup import paragraphs_in  # it loads an HTML parser, which most dumps never need

    return joiner.join(paragraphs_in(markup))
