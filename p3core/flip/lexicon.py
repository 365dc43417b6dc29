"""Which words are names. Headlines capitalise everything, so this is learned from articles' prose."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from p3core.text.facts import words

_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]+")
_DATE_WORDS = {"today", "tomorrow", "yesterday", "tonight", "march"}
MIN_USES = 3


class Lexicon:
    """The words that prose mostly writes in lower case. Any other word counts as a name, unknown ones too."""

    def __init__(self, common: Iterable[str]) -> None:
        self._common = set(common) - _DATE_WORDS

    @classmethod
    def learn(cls, texts: Iterable[str], trusted: Iterable[str] = ()) -> Self:
        """A word counts after MIN_USES in `texts`, or after one in `trusted`."""
        uses: Counter[str] = Counter()
        for text in texts:
            uses.update(_MID_SENTENCE_WORD.findall(text))
        for text in trusted:
            uses.update(filter(str.islower, _MID_SENTENCE_WORD.findall(text) * MIN_USES))
        common = (w for w, n in uses.items() if w.islower() and n >= max(MIN_USES, uses[w.title()] + uses[w.upper()]))
        return cls([*common, "t", "ll", "re", "ve", "d", "m"])  # what an apostrophe leaves

    def names(self, headline: str) -> list[str]:
        """The names and dates of a headline, once each, in order."""
        shouted = {word for found in re.findall(r"\b(?:[A-Z]\.?){2,4}\b", headline) for word in words(found)}
        return list(dict.fromkeys(word for word in words(headline) if word not in self._common or word in shouted))

    def with_capitals(self, headline: str) -> str:
        """A headline that is all in one letter case, with capitals for its first word and its names."""
        return re.sub(r"(?<!['’])\b[a-z]+", self._capitalised_if_a_name, headline.lower())

    def _capitalised_if_a_name(self, word: re.Match[str]) -> str:
        return word[0] if word.start() and word[0] in self._common else word[0].capitalize()

    def save(self, folder: Path) -> None:
        (folder / "common-words.txt").write_text(" ".join(sorted(self._common)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / "common-words.txt").read_text().split())
