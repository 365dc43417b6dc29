"""Which changes of wording are framing, and for whom they speak. The entries are model-written.

A small model that rewrites freely also changes what happened. So edits come from here, and the model says which fit.
A line of phrases/*.txt is `mark | neutral | loaded | hostile or left | friendly or right`, with "; " between wordings.
The mark is < or > where the wording judges the nearest actor before or after it, and = for a side's own term.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from p3core.corpus.camps import Actor, actors
from p3core.flip.edits import Edit
from p3core.text import facts
from p3core.text.hashing import text_digest

FOLDER = Path(__file__).parent / "phrases"
MAX_WORDS = 6  # of a wording
MAX_GAP = {"<": 7, ">": 1}  # words between an actor and a wording that judges them
_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_AN_OBJECT_FOLLOWS = re.compile(
    r"\b(?:on|of|against|to|for|over|with|about|at|by|from|in|under|than|like|into) (?:[A-Z][\w.]* ){0,2}$"
)
_NEW_CLAUSE = re.compile(r"[;?!—–] |\w{4}\. |, (?:but|and) |\b(?:as|after|while|but|that|who) ")
_FUNCTION_WORDS = (
    "a|an|the|this|that|his|her|its|their|our|your|my|of|on|in|at|to|for|from|with|by|as|over|after|amid|about|against"
    "|and|or|but|is|are|was|no|not|some|why|how|what|when|will|can|could|did|does|meet|watch|inside|former|new"
)
_NAMES = re.compile(rf"(?<![\w'’.$-])(?:(?!(?i:{_FUNCTION_WORDS}) )(?:[A-Z$][\w.-]*|\d[\d.,]*%|[mbt]r?illion) )+$")
_MODIFIER = re.compile(rf"(?<= )(?!(?:{_FUNCTION_WORDS}) )[a-z][\w-]*[^\Ws] $")
_ADVERB = re.compile(r"(?<!cost)(?<!unru)(?<!time)(?<!dead)(?<!order)(?<!seem)(?<!friend)(?<!ug)(?<!sil)ly $")
BLAME, PRAISE = ("divisive", "out-of-touch", "hapless"), ("resolute", "undaunted", "principled")
# To say which camp someone is in, or that something is new or has failed, is to state a fact.
_CLAIMS = (
    {"far-left", "left-wing", "hard-left", "leftist", "liberal", "liberals", "progressive", "socialist", "marxist"},
    {"far-right", "right-wing", "hard-right", "conservative", "conservatives"},
    {"history", "historic", "unprecedented", "record"},
    {"failed", "fails", "fail"},
)


class Entry(NamedTuple):
    mark: str
    neutral: str
    loaded: list[str]
    against_or_left: list[str]
    for_or_right: list[str]


class Candidate(NamedTuple):
    edit: Edit
    is_of_slant: bool  # it replaces a loaded wording or a contested term, rather than adds to a neutral one
    place: int  # of the wording that it is for


class Phrasebook:
    def __init__(self, lines: str | None = None) -> None:
        lines = lines or "".join(file.read_text("utf-8") for file in sorted(FOLDER.glob("*.txt")))
        self.version, self._entries = text_digest(lines), defaultdict[str, list[Entry]](list)
        for line in lines.splitlines():
            mark, neutral, *columns = map(str.strip, line.split("|"))
            entry = Entry(mark, neutral, *(column.split("; ") if column else [] for column in columns))
            for wording in {each.lower() for each in (neutral, *entry.loaded)}:
                self._entries[wording].append(entry)

    def candidates(self, text: str, to_side: str) -> list[Candidate]:
        """The edits that move a text in sentence case to a side. Where a longer phrase is known, its words are not."""
        named, found = actors(text), dict[Edit, bool]()
        for start, end in _phrases(text):
            old = text[start:end].lower().replace("’", "'")
            for entry in self._entries.get(old, ()):
                is_loaded = old != entry.neutral.lower()
                for new in _wordings(entry, text, Edit(start, end, old), named, to_side):
                    if new.lower() != old and not _adds_a_claim(old, new) and not _repeats(text, old, new):
                        edit = Edit(start, end, new)
                        found[edit] = found.get(edit, False) or is_loaded or bool(entry.mark == "=" and entry.loaded)
        spans = {(edit.start, edit.end) for edit in found}
        longest = {(s, e) for s, e in spans if not any(a <= s and e <= b and (a, b) != (s, e) for a, b in spans)}
        kept = [(edit, is_slant) for edit, is_slant in found.items() if (edit.start, edit.end) in longest]
        return [Candidate(each, is_slant, edit.start) for edit, is_slant in kept for each in _placed(edit, text)]


def epithets(text: str, to_side: str) -> list[Candidate]:
    """The last resort: blame for the other camp's first actor, or praise for one's own who leads the text."""
    found, quoted = [], facts.quoted_spans(text)
    for is_own, words in ((False, BLAME), (True, PRAISE)):
        for actor in [each for each in actors(text) if (each.camp == to_side) == is_own][:1]:
            start = _start_of_name(text, actor.start)
            is_owner = text.startswith(("'s", "’s"), actor.end)
            if not (is_owner or (is_own and start) or any(first < start < last for first, last in quoted)):
                found += [Candidate(Edit(start, start, f"{word} "), False, start) for word in words]
    return found


def _placed(edit: Edit, text: str) -> list[Edit]:
    """An adjective goes before its whole phrase: "costly Senate bill". The model says if a plain word is of it."""
    added = edit.text.lower().removesuffix(text[edit.start : edit.end].lower())
    if not added.endswith(" "):
        return [edit]
    if _ADVERB.search(added):
        starts = [] if facts.negations(" ".join(text[: edit.start].split()[-1:])) else [edit.start]
    else:
        starts = [_start_of_name(text, edit.start)]
        if before := _MODIFIER.search(text[: starts[0]]):
            starts.append(before.start())
    return [Edit(start, start, edit.text[: len(added)]) for start in starts]


def _start_of_name(text: str, start: int) -> int:
    """Where the names, titles and amounts begin that stand straight before this place."""
    found = _NAMES.search(text[:start])
    return found.start() if found else start


def _phrases(text: str) -> Iterator[tuple[int, int]]:
    """Runs of words outside quotations."""
    words, quoted = list(_WORD.finditer(text)), facts.quoted_spans(text)
    for index, first in enumerate(words):
        is_name = first[0].istitle() and first.start() and not text[: first.start()].endswith((": ", ". ", "? "))
        for last in words[index + bool(is_name) : index + MAX_WORDS]:
            if any(first.start() < end and start < last.end() for start, end in quoted):
                break
            yield first.start(), last.end()


def _wordings(entry: Entry, text: str, place: Edit, named: list[Actor], to_side: str) -> list[str]:
    if to_side == "center":
        return [entry.neutral]
    if entry.mark == "=":
        return entry.for_or_right if to_side == "right" else entry.against_or_left
    actor = _judged(entry.mark, text, place, named)
    return [] if not actor else entry.for_or_right if actor.camp == to_side else entry.against_or_left


def _judged(mark: str, text: str, place: Edit, named: list[Actor]) -> Actor | None:
    """The nearest actor in the mark's direction, if a wording here can be about them."""
    if mark == ">":
        actor = next((each for each in named if each.start >= place.end), None)
        between = text[place.end : actor.start] if actor else ""
        between = re.sub(r"[A-Z][\w.]* ", "", between)  # not a title or first name
        is_apart = bool(re.search(r"[,:;]", between))
    else:
        actor = next((each for each in reversed(named) if each.end <= place.start), None)
        between = text[actor.end : place.start] if actor else ""
        is_object = actor and not between.startswith(("'s", "’s")) and _AN_OBJECT_FOLLOWS.search(text[: actor.start])
        may_be_theirs = not between.strip() and not place.text.partition(" ")[0].endswith(("s", "ed"))  # a noun, then
        is_apart = bool(_NEW_CLAUSE.search(between) or (is_object and not may_be_theirs))
    return None if is_apart or len(_WORD.findall(between)) > MAX_GAP[mark] else actor


def _adds_a_claim(old: str, new: str) -> bool:
    return any(kind & set(new.lower().split()) and not kind & set(old.split()) for kind in _CLAIMS)


def _repeats(text: str, old: str, new: str) -> bool:
    added = {word[:5] for word in facts.longer_words(new)} - {word[:5] for word in facts.words(old)}
    return any(word[:5] in added for word in facts.words(text))
