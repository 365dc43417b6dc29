"""Delete, retrieve, generate (Li et al. 2018). Its generator is the pointer network, given markers and content."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from p3core.flip.baselines.network import STYLES, Corpus
from p3core.flip.baselines.pointer import Example, PointerGenerator
from p3core.flip.baselines.recipes import BaselineRecipe
from p3core.flip.baselines.vocabulary import SEP, SPECIAL, Vocabulary, Words
from p3core.records import OTHER_SIDE

LONGEST_MARKER = 4
MIN_SALIENCE = (
    3.0  # their gamma. Headlines differ less by side than reviews by sentiment, for which they take 5 or more
)
NOISE = 0.1  # the share of examples that get another headline's markers


class DeleteRetrieveGenerate(PointerGenerator):
    def __init__(self, vocabulary: Vocabulary, recipe: BaselineRecipe, memory: Any = None) -> None:
        super().__init__(vocabulary, recipe)
        self._headlines: dict[str, list[Words]] = memory
        uses = {side: Counter(run for words in memory[side] for _, run in _runs(words)) for side in STYLES}
        self._markers = {side: _markers(uses[side], uses[OTHER_SIDE[side]]) for side in STYLES}

    @staticmethod
    def remember(corpus: Corpus) -> dict[str, list[Words]]:
        """Equally many headlines of each side, so that their counts compare."""
        return {side: own[: min(map(len, corpus.headlines.values()))] for side, own in corpus.headlines.items()}

    def examples(self, corpus: Corpus) -> list[Example]:
        chance, found = random.Random(0), []
        for side, headlines in self._headlines.items():
            parts = [self._delete(words, side) for words in headlines]
            for words, (content, markers) in zip(headlines, parts, strict=True):
                markers = chance.choice(parts)[1] if chance.random() < NOISE else markers
                found.append(Example([*markers, SPECIAL[SEP], *content], side, words))
        return found

    def flip(self, words: Words, to_side: str) -> str:
        content = self._delete(words, OTHER_SIDE[to_side])[0]
        weigh, contents, markers = self._indexes[to_side]
        nearest = markers[(contents @ weigh.transform([content]).T).toarray().argmax()]
        return super().flip([*nearest, SPECIAL[SEP], *content], to_side)

    def _delete(self, words: Words, side: str) -> tuple[Words, Words]:
        """Its content, and its markers of the side."""
        marked = {at + i for at, run in _runs(words) if run in self._markers[side] for i in range(len(run))}
        return [word for at, word in enumerate(words) if at not in marked], [words[at] for at in sorted(marked)]

    @cached_property
    def _indexes(self) -> dict[str, tuple[Any, Any, list[Words]]]:
        """For each side, TF-IDF of the content of its headlines that have markers, and those markers."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        found = {}
        for side, headlines in self._headlines.items():
            parts = [self._delete(words, side) for words in headlines]
            parts = [part for part in parts if all(part)] or [(words, []) for words in headlines]
            weigh = TfidfVectorizer(analyzer=list)
            found[side] = (weigh, weigh.fit_transform([content for content, _ in parts]), [part[1] for part in parts])
        return found


def _runs(words: Words) -> Iterator[tuple[int, tuple[str, ...]]]:
    for length in range(1, LONGEST_MARKER + 1):
        yield from ((at, tuple(words[at : at + length])) for at in range(len(words) - length + 1))


def _markers(own: Counter[tuple[str, ...]], other: Counter[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """The salient runs, but not those that hold a shorter one: they would take its neighbours along."""
    salient = {run for run, uses in own.items() if uses + 1 > MIN_SALIENCE * (other[run] + 1)}
    return {run for run in salient if not any(part in salient for _, part in _runs(list(run)) if part != run)}
