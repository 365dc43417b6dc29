"""What a later copy may change in an article, and what is set aside when two copies disagree."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from p3core.corpus.copies import NO_TEXT, Copy, Incoming
from p3core.corpus.fingerprints import fingerprint, with_headline
from p3core.corpus.same_article import names_outlet
from p3core.corpus.words import hash_words
from p3core.text.hashing import text_digest

CORRECTED, CONFLICT, NOTICE = "corrected", "conflict", "notice"
_COLUMNS = {"rating": "label", "text": "text_hash"} | {n: n for n in ("outlet", "headline", "date", "authors", "topic")}
_OF_THE_PAGE = ("text", "headline", "date", "authors", "topic")  # taken from the most complete copy
_REFERENCE = "summary by "


class SetAside(NamedTuple):
    field: str
    value: str | None  # None for a text that has to be fetched by its hash
    value_hash: str
    reason: str


@dataclass
class Version:
    """An article's current values, with the history that decides which later values may replace them."""

    copy: Copy
    set_aside: dict[str, str] = field(default_factory=dict)  # for each "field hash", the file that put it there
    read_from: str | None = None  # the last file to give a copy in this ingest
    settled: list[str] = field(default_factory=list)  # the fields that this file has given

    @classmethod
    def first(cls, copy: Copy) -> "Version":
        return cls(copy, read_from=copy.origin, settled=[*_values(copy), "url"])

    def merge(self, incoming: Incoming, was_read_before: bool) -> tuple[list[str], list[SetAside]]:
        """Merge a later copy into the article. Returns the fields that changed, and the values that were not kept."""
        old, new = self.copy, incoming.copy
        if self.read_from != new.origin:
            self.read_from, self.settled = new.origin, []
        gain, current, offered = new.completeness - old.completeness, _values(old), _values(new)
        if not names_outlet(incoming) and old.outlet:
            offered.pop("outlet", None)
        lesser = [name for name in _OF_THE_PAGE if gain < 0]
        settled = [name for name in self.settled if not (gain > 0 and name in _OF_THE_PAGE)]
        differing = [name for name, value in offered.items() if current.get(name, value) != value]
        corrected = [name for name in differing if name not in lesser and name not in settled]
        if was_read_before and all(self._was_replaced(name, offered[name], new.origin) for name in corrected):
            corrected = []
        # A less complete copy's text and date are not conflicts: an excerpt is part of the full text, and its date is
        # often that of the story that quoted it.
        ignored = set(lesser) - ({"headline"} if new.has_text else {"headline", "date"})
        overruled = [name for name in differing if name not in corrected and name not in ignored]
        lost = [_set_aside(name, new, offered[name], CONFLICT) for name in overruled]
        lost += [_set_aside(name, old, current[name], CORRECTED) for name in corrected if name != "text" or not gain]

        changed = corrected + [name for name in offered if name not in current]
        if gain > 0 and old.text_hash == new.text_hash:
            changed.append("text")
        may_move = new.origin == old.origin and not was_read_before and "url" not in self.settled
        if new.url and new.url != old.url and (may_move or not old.url):
            changed.append("url")
        self.settled += [name for name in (*offered, "url") if name not in lesser and name not in self.settled]
        self._apply(new, changed)
        return changed, lost

    def drop_text(self) -> SetAside:
        """Remove a text that has turned out to be a site's notice, and return it for `set_aside`."""
        copy = self.copy
        lost = _set_aside("text", copy, copy.text_hash, NOTICE)
        copy.text, copy.text_hash, copy.is_excerpt = None, NO_TEXT, True
        self._renew_fingerprints()
        return lost

    def note(self, lost: SetAside, origin: str, is_replay: bool) -> bool:
        """Record that a value was not kept. Returns False if that is already recorded, so that no new row is needed.

        `is_replay` means that an old file is being read again, for example after damage. A later file in the same
        ingest may then restore the value that this one replaced.
        """
        key = f"{lost.field} {lost.value_hash}"
        if is_new := lost.reason == CORRECTED or key not in self.set_aside:
            self.set_aside[key] = "" if is_replay and lost.reason == CORRECTED else origin
        return is_new

    def _was_replaced(self, name: str, value: Any, origin: str) -> bool:
        """Whether another file has corrected this value. Reading the old file again must not undo that."""
        return self.set_aside.get(f"{name} {_hash(name, value)}", "") not in (origin, "")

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
        if is_rewording:  # a site's signal still applies after the text is corrected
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
