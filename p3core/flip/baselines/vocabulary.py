"""Lower-case words, and their numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

SPECIAL = ("<pad>", "<go>", "<eos>", "<unk>", "<sep>")
PAD, GO, EOS, UNK, SEP = range(len(SPECIAL))
MAX_WORDS = 20  # of a text

Words = list[str]


def split_words(text: str) -> Words:
    return re.findall(r"\w+(?:[-.,]\w+)*|'s\b|\S", text.lower().replace("’", "'"))[:MAX_WORDS]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def learn(cls, texts: Iterable[Words], min_uses: int, size: int) -> Self:
        uses = Counter(word for text in texts for word in text)
        return cls([*SPECIAL, *(word for word, count in uses.most_common(size) if count >= min_uses)])

    def __len__(self) -> int:
        return len(self.words)

    def numbers(self, words: Words, extra: Sequence[str] = ()) -> list[int]:
        """The words of `extra` are numbered on from the vocabulary's end."""
        more = {word: len(self) + place for place, word in enumerate(extra)}
        return [self._numbers.get(word, more.get(word, UNK)) for word in words]

    def unknown(self, words: Words) -> Words:
        return [word for word in dict.fromkeys(words) if word not in self._numbers]

    def text(self, numbers: Iterable[int], extra: Sequence[str] = ()) -> str:
        return " ".join(self.words[n] if n < len(self) else extra[n - len(self)] for n in numbers).replace(" 's", "'s")
