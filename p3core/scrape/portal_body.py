"""The body of a portal's article, by trafilatura, on a page that was first cut down to the one article."""

import re

from lxml import etree
from lxml.html import HtmlElement
from trafilatura import bare_extraction
from trafilatura.settings import Extractor

PROSE_CHARS = 80  # a shorter paragraph may be a caption, a credit or a button
ENOUGH_PROSE = 600  # with fewer characters from the quick extractor, trafilatura's slower ones get a turn

_QUICK, _THOROUGH = (Extractor(output_format="python", fast=fast, comments=False) for fast in (True, False))
_POINTER = re.compile(r"\W{0,3}(?:related|(?:read|see) (?:more|also|next)|also read|more|watch)\b[\w ]{0,12}:", re.I)
_INVITATION = re.compile(r"(?:you (?:may|might) also|more (?:from|on|stories)|related|recommended)\b.{0,30}", re.I)


def stems(text: str | None) -> set[str]:
    """The first letters of the longer words, which is enough to tell whether two texts share a subject."""
    return {word[:5] for word in re.findall(r"\w{4,}", (text or "").casefold())}


def share_found(expected: str | None, text: str) -> float:
    """How much of `expected`'s wording `text` has, from 0 to 1."""
    wanted = stems(expected)
    return len(wanted & stems(text)) / len(wanted) if wanted else 0.0


def prose_length(text: str) -> int:
    """The characters in full paragraphs, of which a menu has none however long it is."""
    return sum(size for size in map(len, text.splitlines()) if size >= PROSE_CHARS)


def drop_other_articles(tree: HtmlElement, headline: str | None, excerpt: str | None) -> str | None:
    """On a page of several articles, keeps the one that fits the headline and excerpt, and returns its heading."""
    headings = {}
    for article in tree.iter("article"):
        heading = next(article.iter("h1", "h2"), None)
        if heading is not None and next(heading.iterancestors("article")) is article and _prose(article):
            headings[article] = _text(heading)
    if len(headings) < 2:
        return None
    excerpt = excerpt and excerpt[:1000]
    fit = {a: share_found(headline, headings[a]) + share_found(excerpt, a.text_content()) for a in headings}
    best = max(fit, key=fit.__getitem__)
    if fit[best] < 0.6:
        return None
    family = {best, *best.iterancestors("article"), *best.iter("article")}
    for article in headings.keys() - family:
        article.drop_tree()
    return headings[best] if best.find(".//h1") is not None else None


def read_body(tree: HtmlElement, headline: str | None) -> str:
    """One paragraph a line, without the headline. Strips from `tree` what is never body, so that it copies faster."""
    etree.strip_elements(tree, "script", "style", "svg", "link", "template", with_tail=False)
    for paragraph in list(tree.iter("p")):
        if _is_pointer(paragraph):
            paragraph.drop_tree()
    text = _extract(tree, _QUICK)
    if _join_sections(tree, text):
        text = max(text, _extract(tree, _QUICK), key=prose_length)
    if prose_length(text) < ENOUGH_PROSE:
        text = max(text, _extract(tree, _THOROUGH), key=prose_length)
    titles = {headline, *map(_text, tree.iter("h1"))}
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for number, line in enumerate(lines) if line and not (number < 3 and line in titles)]
    if lines and _INVITATION.fullmatch(lines[-1]):  # the heading of a list of links that was left out
        lines.pop()
    return "\n".join(lines)


def _extract(tree: HtmlElement, options: Extractor) -> str:
    return getattr(bare_extraction(tree, options=options), "text", None) or ""


def _is_pointer(paragraph: HtmlElement) -> bool:
    """A paragraph that only sends the reader elsewhere: "Related: ...", or a link in capitals."""
    if paragraph.find(".//a") is None:
        return False
    text = _text(paragraph)
    linked = sum(len(_text(link)) for link in paragraph.iter("a"))
    return linked > len(text) / 2 and bool(text.isupper() or _POINTER.match(text))


def _join_sections(tree: HtmlElement, text: str) -> bool:
    """Moves a body's sections into the one that `text` came from. Sections are containers of one tag and class."""
    openings = {line[:PROSE_CHARS] for line in map(" ".join, map(str.split, text.splitlines()))}
    taken: dict[HtmlElement, int] = {}
    for paragraph in _prose(tree):
        parent = paragraph.getparent()
        taken[parent] = taken.get(parent, 0) + (_text(paragraph)[:PROSE_CHARS] in openings)
    if not any(taken.values()):
        return False
    main = max(taken, key=taken.__getitem__)
    kind = _kind(main)
    sections = [section for section in taken if kind and _kind(section) == kind]
    if all(taken[section] for section in sections):
        return False
    children = [child for section in sections for child in section]
    main.extend(children)
    return True


def _kind(container: HtmlElement) -> tuple[object, ...] | None:
    """What the sections of one body share: tag, first class, depth and article."""
    name = (container.get("itemprop") or container.get("class") or "").split()[:1]
    ancestors = list(container.iterancestors())
    article = next((ancestor for ancestor in ancestors if ancestor.tag == "article"), None)
    return (container.tag, name, len(ancestors), article) if name else None


def _prose(element: HtmlElement) -> list[HtmlElement]:
    return [paragraph for paragraph in element.iter("p") if len(_text(paragraph)) >= PROSE_CHARS]


def _text(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
