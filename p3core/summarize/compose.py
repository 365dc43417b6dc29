"""Bringing the article's stance into a draft of its summary.

A summary drifts mostly by what it leaves out, and a decoder leaves out the very sentences that show the stance. So they
are put back afterwards, in the author's own words, as far as the stance that they add is worth the news that they cost.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice

import numpy as np

from p3core import facts
from p3core.corpus.camps import actors
from p3core.selection import select
from p3core.stance.model import StanceModel
from p3core.summarize.source import leans_back, news_carried, stance_carriers

CARRIERS_TRIED, MAX_ADDED = 6, 2
MIN_POLITICAL = 2  # sentences that name a politician or a party. With fewer, there is little stance to give up news for
MAX_LENGTH = 1.5  # times the length asked for
MAX_REPEATED = 0.4  # the share of its longer words that one sentence may have in common with another
EDIT_COST, NEWS_WEIGHT = 0.08, 0.3  # beside 1 for the probability that it is read as its article is


class Article:
    """An article's sentences, and what the guide reads in them."""

    def __init__(self, parts: list[str], reading: np.ndarray, guide: StanceModel) -> None:
        self.parts, self.reading, self.guide = parts, reading, guide
        self.stance = int(reading.argmax())
        self.is_political = len(list(islice(filter(actors, parts), MIN_POLITICAL))) == MIN_POLITICAL
        self.carriers = stance_carriers(parts, self.stance, guide)
        self._words = cache(facts.longer_words)

    def compose(self, drafts: Sequence[list[str]], words: int) -> str | None:
        """The best summary from these drafts' sentences. Any with the article's stance beats all without it."""
        edits: dict[str, float] = {}
        for rank, draft in enumerate(drafts):
            for candidate, count in self._variants(draft, words):
                edits.setdefault(candidate, count + rank / len(drafts))
        if not edits:
            return None
        candidates = list(edits)
        read = self.guide.probabilities(candidates)
        news = news_carried(self.parts, candidates)
        merit = read @ self.reading + NEWS_WEIGHT * news if self.is_political else news
        merit += 2 * (read.argmax(axis=1) == self.stance) - EDIT_COST * np.array(list(edits.values()))
        return select(candidates, merit.tolist(), []).text

    def _variants(self, draft: list[str], words: int) -> Iterator[tuple[str, int]]:
        """The draft with its last sentences dropped and carriers put in, and how many of both."""
        places = {sentence: self._closest(sentence) for sentence in draft}
        for kept in range(len(draft), 0, -1):
            tried = list(islice((i for i in self.carriers if self.parts[i] not in draft[:kept]), CARRIERS_TRIED))
            for added in (each for count in range(MAX_ADDED + 1) for each in combinations(tried, count)):
                if summary := self._joined(draft[:kept], sorted(added), places):
                    text, edits = " ".join(summary), len(draft) - kept + len(added)
                    if not edits or words / MAX_LENGTH <= text.count(" ") + 1 <= MAX_LENGTH * words:
                        yield text, edits

    def _joined(self, draft: list[str], added: list[int], places: dict[str, int]) -> list[str] | None:
        """A carrier replaces the sentences made from it, or goes where the author had it. None for a repeat."""
        summary = list(draft)
        for index in added:
            carrier, said = self.parts[index], self._words(self.parts[index])
            made_from = [at for at, sentence in enumerate(summary) if places.get(sentence) == index]
            later = (at for at, s in enumerate(summary) if at and places.get(s, -1) > index and not leans_back(s))
            at = made_from[0] if made_from else next(later, len(summary))
            summary = [sentence for place, sentence in enumerate(summary) if place not in made_from]
            others = [self._words(sentence) for sentence in summary]
            if any(len(said & other) > MAX_REPEATED * min(len(said), len(other)) for other in others):
                return None
            summary.insert(at, carrier)
        return summary

    def _closest(self, sentence: str) -> int:
        if sentence in self.parts:
            return self.parts.index(sentence)
        return max(range(len(self.parts)), key=lambda i: len(self._words(self.parts[i]) & self._words(sentence)))
