"""When two records are one article. docs/corpus.md states the rule in words."""

import re
from collections.abc import Set
from enum import Enum, auto

from p3core.corpus.copies import Copy, Incoming
from p3core.corpus.fingerprints import MIN_HEADLINE_WORDS, of_text
from p3core.corpus.identity import folded
from p3core.corpus.urls import domain_of, url_key

REUSE_DAYS = 14  # different text at one URL is a correction within this many days, and a new article after that
MAX_SENTENCE_WORDS = 120


class Likeness(Enum):
    EQUAL = auto()
    ALIKE = auto()
    UNKNOWN = auto()  # one of the two is missing, or is only a part of what the other is
    DIFFERENT = auto()


EQUAL, ALIKE, UNKNOWN, DIFFERENT = Likeness


class Comparison:
    """Compares an incoming record with a known article that has the aliases `shared` in common with it.

    `in_one_file` means that the known article came from another row of the same file.
    """

    def __init__(self, incoming: Incoming, known: Copy, shared: Set[int], in_one_file: bool) -> None:
        self._incoming, self._new, self._known = incoming, incoming.copy, known
        self._shared, self._in_one_file = shared, in_one_file
        self._texts = _compare_texts(self._new, known)
        self._headlines = _compare_headlines(self._new.headline, known.headline)
        self._days = abs((self._new.date - known.date).days) if self._new.date and known.date else None

    @property
    def distance(self) -> tuple[bool, int, int, int]:
        """A sort key. If the record matches several articles, the one with the smallest distance is chosen."""
        is_elsewhere = self._incoming.aliases.url not in self._shared
        return is_elsewhere, self._texts.value, self._days or 0, self._headlines.value

    def is_same_article(self) -> bool:
        aliases, new, known = self._incoming.aliases, self._new, self._known
        keys = url_key(new.url) if aliases.url else None, url_key(known.url)
        is_one_address = keys[0] is not None and keys[0] == keys[1]
        if is_one_address and self._texts is EQUAL and {aliases.text, aliases.wording} <= self._shared:
            return True  # a copy with just these words, headline and outlet was filed under the article before
        is_guess = not names_outlet(self._incoming) or known.outlet == domain_of(known.url)
        if not (_share_publisher(new.outlet, known.outlet) or (is_one_address and is_guess)):
            # Sources file a column under its writer or its paper. Any other pair of outlets is two articles.
            return is_one_address and not self._in_one_file and self._headlines is EQUAL and self._texts != DIFFERENT
        if is_one_address or (aliases.url in self._shared and not self._in_one_file):
            return self._is_same_at_one_address()
        if aliases.text in self._shared and self._texts in (EQUAL, ALIKE):
            return self._is_same_with_one_text(all(keys))
        if all(keys):
            is_same_day = self._days == 0 or (self._days is None and self._has_own_headline)
            return self._is_same_wording and self._headlines is EQUAL and is_same_day
        return self._is_same_without_address()

    @property
    def _is_near(self) -> bool:
        return (self._days or 0) < REUSE_DAYS

    @property
    def _has_own_headline(self) -> bool:
        """Whether both have the same headline, and it is too long to be a series title such as "Morning Briefing"."""
        return self._headlines is EQUAL and len((self._new.headline or "").split()) >= MIN_HEADLINE_WORDS

    @property
    def _is_same_wording(self) -> bool:
        return self._texts is EQUAL or self._new.text_hash == self._known.text_hash

    def _is_same_at_one_address(self) -> bool:
        new, known, texts, headlines = self._new, self._known, self._texts, self._headlines
        if texts is EQUAL and self._incoming.aliases.text:
            return True
        if not self._is_near:
            return DIFFERENT not in (texts, headlines)
        if texts is DIFFERENT and headlines is UNKNOWN:  # a corpus of sentences gives each its article's address
            is_sentence = self._incoming.n_words <= MAX_SENTENCE_WORDS
            return not (is_sentence or self._in_one_file or new.headline or known.headline)
        if not self._in_one_file or self._days == 0:
            return True
        # Rows of one file do not correct each other, so rows with different dates need more in common than the URL.
        if texts is DIFFERENT:
            return self._has_own_headline or (self._days is None and headlines is not DIFFERENT)
        return headlines is not DIFFERENT or texts is ALIKE or new.completeness != known.completeness

    def _is_same_with_one_text(self, have_addresses: bool) -> bool:
        """One text under two headlines is a retitled article if it is about both. Otherwise it may be a notice."""
        if self._headlines in (EQUAL, UNKNOWN) or not (have_addresses or self._in_one_file):
            return True
        headlines = self._new.headline, self._known.headline
        return bool(self._new.outlet and self._known.outlet) and all(fits(each, self._new.text) for each in headlines)

    def _is_same_without_address(self) -> bool:
        has_its_id = self._incoming.aliases.dump_id in self._shared and not self._in_one_file
        if has_its_id and self._is_near and (self._texts in (EQUAL, ALIKE) or self._headlines is EQUAL):
            return True
        if self._is_same_wording and self._headlines in (EQUAL, UNKNOWN):
            return not self._days or (self._is_near and self._has_own_headline)
        if self._headlines is not EQUAL or self._days:
            return False
        if self._texts is DIFFERENT:
            return self._has_own_headline and self._days == 0 and bool(self._new.outlet) and not self._in_one_file
        return self._texts is ALIKE or self._has_own_headline


def names_outlet(incoming: Incoming) -> bool:
    """Whether the source named the outlet. An outlet that was inferred from the URL gives way to any named one."""
    return bool(incoming.record.outlet) and incoming.copy.outlet != domain_of(incoming.copy.url)


def fits(headline: str | None, text: str | None) -> bool:
    """Whether the text has at least half of the headline's longer words."""
    words = set(re.findall(r"\w{4,}", (headline or "").casefold()))
    return bool(words) and 2 * len(words.intersection(re.findall(r"\w{4,}", (text or "").casefold()))) >= len(words)


def _share_publisher(one: str | None, other: str | None) -> bool:
    """Whether two outlets may be one publisher. An unknown one matches any, and "CNN (Opinion)" matches "CNN"."""
    return not (one and other) or one.partition(" (")[0] == other.partition(" (")[0]


def _compare_texts(one: Copy, other: Copy) -> Likeness:
    if not (one.has_text and other.has_text):
        return UNKNOWN
    keys = [set(of_text(each.fingerprints).tolist()) for each in (one, other)]
    if keys[0] == keys[1]:
        return EQUAL
    if keys[0] & keys[1]:
        return ALIKE
    return DIFFERENT if one.is_excerpt == other.is_excerpt else UNKNOWN


def _compare_headlines(one: str | None, other: str | None) -> Likeness:
    if not (one and other):
        return UNKNOWN
    if folded(one) == folded(other):
        return EQUAL
    words = [set(re.findall(r"\w+", each.casefold())) for each in (one, other)]
    return ALIKE if 2 * len(words[0] & words[1]) > max(map(len, words)) else DIFFERENT
