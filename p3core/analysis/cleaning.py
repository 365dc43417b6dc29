"""Removes what gives a text's outlet away: the outlet's name, page boilerplate and recurring paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from p3core.corpus.furniture import own_paragraphs
from p3core.sequences import in_batches

MAX_CHARACTERS = 12_000  # longer texts are cut to this length
MIN_REPEATS = 3  # a paragraph that this many texts have is an author's biography or an appeal for money
_NAMES_AT_ONCE = 1000  # RE2 slows down, and then refuses, as a pattern grows


def without_mastheads(texts: Sequence[str], names: Iterable[str]) -> list[str]:
    """Each text without its boilerplate and the outlets' `names`. Blank lines separate the paragraphs."""
    split = [own_paragraphs(text[:MAX_CHARACTERS]) for text in texts]
    repeats = Counter(part for parts in split for part in set(parts))
    prose = pa.array(
        ("\n\n".join(part for part in parts if repeats[part] < MIN_REPEATS) for parts in split), pa.large_string()
    )
    spellings = sorted({each for name in names for each in _spellings(name)}, key=lambda each: (-len(each), each))
    for some in in_batches(spellings, _NAMES_AT_ONCE):
        prose = pc.replace_substring_regex(prose, "|".join(map(_whole, some)), "")
    return prose.to_pylist()


def _spellings(name: str) -> set[str]:
    """The ways a name is written. Matching is case-sensitive, so Time and Reason go but time and reason stay."""
    name = name.partition(" (")[0].strip()
    bare = name.removeprefix("The ")
    forms = (name, bare, bare.replace(" ", ""))
    return {spelling for form in forms if len(form) > 1 for spelling in (form, form.upper())}


def _whole(spelling: str) -> str:
    """A pattern for the whole word. RE2 recognises word boundaries only next to ASCII letters and digits."""
    start, end = (r"\b" if letter.isascii() and letter.isalnum() else "" for letter in (spelling[0], spelling[-1]))
    return start + re.escape(spelling) + end
