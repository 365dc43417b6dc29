"""Texts as arrays with an entry for each word. Python looks only at each distinct token, so millions take a moment."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]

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

        def flags(of_distinct: Iterable[object]) -> Flags:
            return np.fromiter(map(bool, of_distinct), bool)[kinds]

        numbers = {"": 0}
        self.word = np.array([numbers.setdefault(_folded(word), len(numbers)) for word in self._spellings], int)[kinds]
        self.vocabulary = list(numbers)  # in lower case. The first stands for numbers, marks and addresses
        # A word's key is the same in any texts of this process, and is also its plural's.
        singulars = (word.removesuffix("s") if len(word) > 3 else word for word in self.vocabulary)
        self.key: Keys = np.fromiter(map(hash, singulars), np.int64).view(np.uint64)[self.word]
        self.text = np.repeat(np.arange(len(texts)), np.diff(split.offsets.to_numpy()))
        self.is_capitalised = flags(word[:1].isupper() and not word.isupper() for word in self._spellings)
        self.has_hyphen = flags(word.endswith("-") for word in self._spellings)
        opens, closes = flags(part[0] for part in parts), flags(part[2] for part in parts)
        # Whether a word follows the one before it with no mark between them.
        self.is_joined = ~opens & before(~closes & (self.word > 0)) & (self.word > 0) & (self.text == before(self.text))

    def is_among(self, words: Collection[str]) -> Flags:
        return np.array([word in words for word in self.vocabulary])[self.word]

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


@lru_cache(maxsize=1 << 16)
def _parts(token: str) -> tuple[str, str, str]:
    """The marks before a word, the word, and the marks after it."""
    if _ABBREVIATION.fullmatch(token):
        return "", token, ""
    opening, word, closing = _PARTS.fullmatch(token[:80]).groups()  # type: ignore[union-attr]
    if not _WORD.fullmatch(word) or _ADDRESS.search(word):
        return opening, "", closing
    return (opening, f"{word}-", "") if closing == "-" else (opening, word, closing)
