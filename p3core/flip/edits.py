"""Which changes of wording are framing: those that the teaching triples make.

A small model that rewrites freely also changes what happened. So its drafts are taken apart into edits, and only the
edits that teaching data vouches for are put back into the headline.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, permutations, product
from typing import NamedTuple

from p3core.records import SIDES

MAX_EDIT_WORDS = 4
MIN_USES = 2  # of a swap, of a label, and of a rewording that is offered where the model did not draft it
BOUND_SHARE = 0.7
_TOKEN = re.compile(r"\w+(?:[-.,'’]\w+)*|\S")
_SMALL_WORDS = {"a", "an", "the", "of", "to", "in", "on", "at", "for", "with", "as", "by", "from", "over", "up", "out",
                "off", "down", "back", "into", "about"}  # fmt: skip
# To say which camp someone is in, or that something is new, is to state a fact. These only replace their own kind.
_CLAIMS = [
    set(re.findall(r"\S+", words))
    for words in (
        "far-left left-wing hard-left leftist liberal progressive socialist woke",
        "far-right right-wing hard-right conservative",
        "history historic unprecedented record",
        "failed",
    )
]


class Edit(NamedTuple):
    start: int  # the headline's tokens from here
    end: int  # to before here
    words: tuple[str, ...]  # become these


def tokens(headline: str) -> list[str]:
    return _TOKEN.findall(headline.lower().replace("’", "'"))


def edits_between(before: Sequence[str], after: Sequence[str]) -> list[Edit]:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [Edit(start, end, tuple(after[i:j])) for kind, start, end, i, j in steps if kind != "equal"]


def edited(headline: str, edits: Iterable[Edit], is_name: Callable[[str], object]) -> str:
    """The headline with these edits, which do not overlap, in its own letter case."""
    found = list(_TOKEN.finditer(headline))
    long = [word[0] for word in found if len(word[0]) > 3 and word[0].isalpha()]
    is_title = sum(word[0].isupper() for word in long) > 0.8 * len(long)
    for start, end, words in sorted(edits, reverse=True):
        if start == end == 0 and not is_title and not is_name(found[0][0]):
            headline = headline[0].lower() + headline[1:]
        new = " ".join(
            word.title() if is_title and (len(word) > 3 or word not in _SMALL_WORDS) else word for word in words
        )
        at = found[start].start() if start < len(found) else len(headline)
        until = found[end - 1].end() if end > start else at
        headline = (
            f"{headline[:at]} {new} {headline[until:]}" if end == start else headline[:at] + new + headline[until:]
        )
        if words and start and found[start - 1][0].lower() in ("a", "an"):
            article = found[start - 1]
            spelt = article[0][0] + "n" * (words[0][0] in "aeiou")
            headline = headline[: article.start()] + spelt + headline[article.end() :]
    headline = " ".join(headline.split())
    return headline[:1].upper() + headline[1:]


class Framings:
    def __init__(self, triples: Iterable[Mapping[str, str]]) -> None:
        self._swaps: dict[tuple[str, str], set[str]] = defaultdict(set)  # stems, and the triples that swap them
        self._labels: Counter[tuple[str, str]] = Counter()  # a side, and a word that it adds to the center's headline
        self._labelled: set[tuple[str, str]] = set()  # such a word, and the stem that it came before
        self._before: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # a swap, and the words before it
        self._rewordings: dict[tuple[str, tuple[str, ...]], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for triple in triples:
            split = {side: tokens(headline) for side, headline in triple.items()}
            for side in SIDES:
                self._labelled |= {(word, _stem(after)) for word, after in pairwise(split[side])}
            for source, side in permutations(SIDES, 2):
                for start, end, new in edits_between(split[source], split[side]):
                    old = tuple(split[source][start:end])
                    self._learn(old, new, source, side, triple["center"])
                    if start and len(old) == len(new) == 1:
                        self._before[_stem(old[0]), _stem(new[0])][split[source][start - 1]] += 1

    def _learn(self, old: tuple[str, ...], new: tuple[str, ...], source: str, side: str, triple: str) -> None:
        if not old and len(new) == 1 and source == "center":
            self._labels[side, new[0]] += 1
        elif old and new and _is_short_wording(old) and _is_short_wording(new):
            self._rewordings[side, old][new] += 1
            if len(_stems(old)) * len(_stems(new)) <= 2:  # in longer phrases, which word stands for which is a guess
                for swap in product(_stems(old), _stems(new)):
                    self._swaps[swap].add(triple)

    def is_framing(self, headline: Sequence[str], edit: Edit, side: str) -> bool:
        """Whether each word that goes or comes has a known stand-in, or is a label that a side adds there."""
        old, new = headline[edit.start : edit.end], edit.words
        if not (_is_short_wording(old) and _is_short_wording(new) and _stems(old) != _stems(new)):
            return False
        if not (old and new) and _SMALL_WORDS & {*old, *new}:
            return False
        if any(kind & set(new) and not kind & set(old) for kind in _CLAIMS):
            return False
        if not all(self._fits(one, other, headline[: edit.end]) for one in _stems(old) for other in _stems(new)):
            return False

        def has_stand_in(word: str, others: Sequence[str]) -> bool:
            stem = _stem(word)
            return word in _SMALL_WORDS or any(
                stem == other or len(self._swaps.get((stem, other), ())) >= MIN_USES for other in _stems(others)
            )

        def is_label(word: str, sides: Iterable[str]) -> bool:
            return any(self._labels[each, word] >= MIN_USES for each in sides)

        following = map(_stem, [*new[1:], *headline[edit.end : edit.end + 1], ""])
        return all(has_stand_in(word, new) or is_label(word, set(SIDES) - {side}) for word in old) and all(
            has_stand_in(word, old) or (is_label(word, [side]) and (word, after) in self._labelled)
            for word, after in zip(new, following, strict=False)
        )

    def _fits(self, old: str, new: str, opening: Sequence[str]) -> bool:
        """A swap that nearly always follows one word needs that word: only federal workers are bureaucrats."""
        before = self._before.get((old, new), Counter())
        return all(
            word in opening for word, uses in before.most_common(1) if uses >= max(BOUND_SHARE * before.total(), 4)
        )

    def rewordings(self, headline: Sequence[str], side: str) -> Iterator[Edit]:
        """For each phrase of the headline that the side often rewords, the commonest way."""
        for start in range(len(headline)):
            for end in range(start + 1, min(start + MAX_EDIT_WORDS, len(headline)) + 1):
                for new, uses in self._rewordings.get((side, tuple(headline[start:end])), Counter()).most_common(1):
                    if uses >= MIN_USES:
                        yield Edit(start, end, new)


def _is_short_wording(words: Sequence[str]) -> bool:
    return len(words) <= MAX_EDIT_WORDS and all(word.replace("-", "").isalpha() for word in words)


def _stem(word: str) -> str:
    return re.sub(r"(?:ing|ed|es|e|s)$", "", word) if len(word) > 3 else word


def _stems(words: Iterable[str]) -> set[str]:
    return {_stem(word) for word in words if word not in _SMALL_WORDS}
