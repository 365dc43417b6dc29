"""Texts as arrays with an entry for each word. Python looks only at each distinct token, so millions take a moment."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Flags = NDArray[np.bool_]

_PARTS = re.compile(r"(?s)(\W*)(.*?)((?:['’]s)?\W*)")
_WORD = re.compile(r"[^\W\d_]+(?:['’.][^\W_]+)*")
_ADDRESS = re.compile(r"\.(?:com|org|net|gov)\b")
_ABBREVIATION = re.compile(r"(?:[A-Z]|[A-Z]\.[A-Z]|Mr|Mrs|Ms|Dr|Sen|Rep|Gov|Gen|Lt|Sgt|Col|Rev|St|v)\.")


class Tokens:
    def __init__(self, texts: Sequence[str]) -> None:
        array = pa.array(texts, pa.large_string())
        # "gun-control" is two words, since hyphens are house style.
        for mark, spaced in (("\n", " | "), ("—", " | "), ("--", " | "), ("-", "- ")):
            array = pc.replace_substring(array, mark, spaced)
        split = pc.utf8_split_whitespace(array)
        encoded = split.flatten().dictionary_encode()
        distinct, kinds = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        parts = [("", token, "") if token.isalpha() else _parts(token) for token in distinct]
        self._spellings, self._kinds = [word for _, word, _ in parts], kinds
        numbers = {"": 0}
        words = np.array([numbers.setdefault(_folded(word), len(numbers)) for word in self._spellings], int)

        self.vocabulary = list(numbers)  # in lower case. The first stands for numbers, marks and addresses
        self.word = words[kinds]
        self.text = np.repeat(np.arange(len(texts)), np.diff(split.offsets.to_numpy()))
        self.is_capitalised = np.array([word[:1].isupper() and not word.isupper() for word in self._spellings], bool)[
            kinds
        ]
        self.has_hyphen = np.array([word.endswith("-") for word in self._spellings], bool)[kinds]
        opens, closes = (np.array([bool(part[at]) for part in parts], bool)[kinds] for at in (0, 2))
        # Whether a word follows the one before it with no mark between them.
        self.is_joined = ~opens & before(~closes & (self.word > 0)) & (self.word > 0) & (self.text == before(self.text))

    def is_among(self, words: Collection[str]) -> Flags:
        return np.array([word in words for word in self.vocabulary])[self.word]

    def singular(self) -> NDArray[np.int64]:
        """`word`, with each plural in -s counted as its singular."""
        numbers = {word: number for number, word in enumerate(self.vocabulary) if len(word) > 2}
        return np.array([numbers.get(word.removesuffix("s"), own) for own, word in enumerate(self.vocabulary)])[
            self.word
        ]

    def spelt(self, start: int, length: int) -> str:
        return " ".join(self._spellings[kind] for kind in self._kinds[start : start + length]).replace("- ", "-")


def before(values: NDArray, by: int = 1) -> NDArray:
    """For each word, the value of the one before it, or with a negative `by`, after it. Past either end it is 0."""
    moved = np.roll(values, by)
    moved[slice(by) if by > 0 else slice(by, None)] = 0
    return moved


def _folded(word: str) -> str:
    """U.N. and UN are one word."""
    return (word.replace(".", "") if word[1:2] == "." and len(word) > 2 else word).lower().removesuffix("-")


def _parts(token: str) -> tuple[str, str, str]:
    """The marks before a word, the word, and the marks after it."""
    if _ABBREVIATION.fullmatch(token):
        return "", token, ""
    opening, word, closing = _PARTS.fullmatch(token[:80]).groups()  # type: ignore[union-attr]
    if not _WORD.fullmatch(word) or _ADDRESS.search(word):
        return opening, "", closing
    return (opening, f"{word}-", "") if closing == "-" else (opening, word, closing)
