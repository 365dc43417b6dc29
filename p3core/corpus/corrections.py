"""What a later copy may change in an article, and what is set aside when two copies disagree."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from p3core.corpus.copies import NO_TEXT, Copy, Incoming
from p3core.corpus.fingerprints import fingerprint, with_headline
from p3core.corpus.same_article import names_outlet
from p3core.corpus.words import hash_words
from p3core.hashing import text_digest

CORRECTED, CONFLICT, NOTICE = "corrected", "conflict", "notice"
_COLUMNS = {"rating": "label", "text": "text_hash"} | {n: n for n in ("outlet", "headline", "date", "authors", "topic")}
_OF_THE_PAGE = ("text", "headline", "date", "authors", "topic")  # the most complete copy knows these best
_REFERENCE = "summary by "


class SetAside(NamedTuple):
    field: str
    value: str | None  # None for a text that has to be fetched by its hash
    value_hash: str
    reason: str


@dataclass
class Version:
    """An article as it now stands, and what is known of how it came to be so."""

    copy: Copy
    set_aside: dict[str, str] = field(default_factory=dict)  # for each "field hash", the file that put it there
    read_from: str | None = None  # the last file to give a copy in this ingest
    settled: list[str] = field(default_factory=list)  # the fields that this file has given

    @classmethod
    def first(cls, copy: Copy) -> "Version":
        return cls(copy, read_from=copy.origin, settled=[*_values(copy)])

    def merge(self, incoming: Incoming, was_read_before: bool) -> tuple[list[str], list[SetAside]]:
        """Take what a later copy may change. Returns the fields that changed, and the values that lost."""
        old, new = self.copy, incoming.copy
        if self.read_from != new.origin:
            self.read_from, self.settled = new.origin, []
        gain = new.completeness - old.completeness
        current, changed, lost = _values(old), [], []
        for name, value in _values(new).items():
            is_lesser = gain < 0 and name in _OF_THE_PAGE
            is_settled = name in self.settled and not (gain > 0 and name in _OF_THE_PAGE)
            if not is_lesser and name not in self.settled:
                self.settled.append(name)
            if name not in current:
                changed.append(name)
            elif value == current[name] or (name == "outlet" and not names_outlet(incoming)):
                pass
            elif is_lesser and name != "headline" and (new.has_text or name != "date"):
                pass  # such as the date of the story that quoted an excerpt
            elif is_lesser or is_settled or (was_read_before and self._was_replaced(name, value, new.origin)):
                lost.append(_set_aside(name, new, value, CONFLICT))
            else:
                changed.append(name)
                if not (name == "text" and gain > 0):  # a full text holds all that its excerpt did
                    lost.append(_set_aside(name, old, current[name], CORRECTED))
        if gain > 0 and "text" not in changed and old.text_hash == new.text_hash:
            changed.append("text")
        may_move = new.origin == old.origin and not was_read_before and "url" not in self.settled
        if new.url and new.url != old.url and (may_move or not old.url):
            changed.append("url")
        self.settled += ["url"] if "url" not in self.settled else []
        self._apply(new, changed)
        return changed, lost

    def drop_text(self) -> SetAside:
        """For a text that turns out to be a notice."""
        copy = self.copy
        lost = _set_aside("text", copy, copy.text_hash, NOTICE)
        copy.text, copy.text_hash, copy.is_excerpt = None, NO_TEXT, True
        self._renew_fingerprints()
        return lost

    def note(self, lost: SetAside, origin: str) -> bool:
        """Record that a value is set aside. False where that was known, and so needs no new row."""
        key = f"{lost.field} {lost.value_hash}"
        if is_new := lost.reason == CORRECTED or key not in self.set_aside:
            self.set_aside[key] = origin
        return is_new

    def _was_replaced(self, name: str, value: Any, origin: str) -> bool:
        """Reading an old dump again does not undo another file's correction."""
        return self.set_aside.get(f"{name} {_hash(name, value)}", origin) != origin

    def _apply(self, new: Copy, changed: list[str]) -> None:
        copy = self.copy
        is_rewording = "text" in changed and new.completeness == copy.completeness
        signals = copy.may_train, copy.may_input
        for name in changed:
            if name.startswith(_REFERENCE):
                copy.references[name.removeprefix(_REFERENCE)] = new.references[name.removeprefix(_REFERENCE)]
            elif name != "text":
                setattr(copy, _COLUMNS.get(name, name), getattr(new, _COLUMNS.get(name, name)))
        if "text" in changed:
            for column in ("text_hash", "is_excerpt", "may_train", "may_input", "origin", "fingerprints"):
                setattr(copy, column, getattr(new, column))
        if is_rewording:  # a site's signal holds for its article in any wording
            copy.may_train, copy.may_input = signals[0] and new.may_train, signals[1] and new.may_input
        if copy.text_hash == new.text_hash:
            copy.text = new.text
            if new.has_text and (copy.may_train > new.may_train or copy.may_input > new.may_input):
                copy.may_train, copy.may_input = copy.may_train and new.may_train, copy.may_input and new.may_input
                changed.append("signals")
        if "text" in changed or "headline" in changed:
            copy.headline_hash = text_digest(copy.headline) if copy.headline else None
            self._renew_fingerprints()

    def _renew_fingerprints(self) -> None:
        copy, headline = self.copy, hash_words(self.copy.headline or "")
        if copy.has_text:
            copy.fingerprints = with_headline(copy.fingerprints, headline)
        else:
            copy.fingerprints = fingerprint(headline, np.zeros(0, np.uint32))


def _values(copy: Copy) -> dict[str, Any]:
    """What the copy says, by field. A text is given by its hash."""
    values = {name: value for name, column in _COLUMNS.items() if (value := getattr(copy, column)) and value != NO_TEXT}
    return values | {_REFERENCE + source: summary for source, summary in copy.references.items()}


def _hash(name: str, value: Any) -> str:
    return value if name == "text" else text_digest(str(value))


def _set_aside(name: str, copy: Copy, value: Any, reason: str) -> SetAside:
    return SetAside(name, copy.text if name == "text" else str(value), _hash(name, value), reason)
