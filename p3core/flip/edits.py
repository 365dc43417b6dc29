"""Local changes to a headline."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from p3core.flip.lexicon import Lexicon, is_title_case

_SMALL_WORDS = {"a", "an", "the", "of", "to", "in", "on", "at", "for", "and", "as", "by"}
_ARTICLE = re.compile(r"\b([Aa])n? $")
_VOWEL_SOUND = re.compile(r"(?i)(?!one|uni[^nm]|us[eu]|eu)[aeiou]|hon|hour")


class Edit(NamedTuple):
    start: int  # the headline's characters from here
    end: int  # to before here
    text: str  # become this


def edited(headline: str, edits: Iterable[Edit], lexicon: Lexicon) -> str:
    """The headline with these edits, which do not overlap, in its own letter case."""
    is_title, is_lower = is_title_case(headline), headline.islower()
    for start, end, text in sorted(edits, reverse=True):
        before = headline[:start]
        if is_title:
            text = re.sub(r"[\w'’]+", lambda word: word[0] if word[0] in _SMALL_WORDS else _capital(word[0]), text)
        if not before or (headline[start].isupper() and before.endswith((": ", ". ", "? "))):
            text = _capital(text)
        before = _ARTICLE.sub(r"\1n " if _VOWEL_SOUND.match(text) else r"\1 ", before)
        after = headline[end:]
        if not (end or is_title or lexicon.names(after.partition(" ")[0])):  # what was the first word is no longer
            after = after[:1].lower() + after[1:]
        headline = before + text + after
    return headline.lower() if is_lower else headline


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
