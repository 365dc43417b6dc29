"""Measures of a page's text: how much of it is prose, and whether it has the wording that was expected."""

import re

from lxml.html import HtmlElement

PROSE_CHARS = 80  # a shorter paragraph may be a caption, a credit or a button
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)»]{0,2}$")


def stems(text: str | None) -> set[str]:
    """The first letters of the longer words, which is enough to tell whether two texts share a subject."""
    return {word[:5] for word in re.findall(r"\w{4,}", (text or "").casefold())}


def share_found(expected: str | None, text: str) -> float:
    """How much of `expected`'s wording `text` has, from 0 to 1."""
    wanted = stems(expected)
    return len(wanted & stems(text)) / len(wanted) if wanted else 0.0


def ends_a_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line.rstrip()[-4:]))


def prose_length(text: str) -> int:
    """The number of characters in full paragraphs and sentences. A menu has none, however long it is."""
    return sum(len(line) for line in text.splitlines() if len(line) >= PROSE_CHARS or ends_a_sentence(line))


def prose_paragraphs(element: HtmlElement) -> list[HtmlElement]:
    return [paragraph for paragraph in element.iter("p") if len(text_of(paragraph)) >= PROSE_CHARS]


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
