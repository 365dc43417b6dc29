"""The package's labels of articles' sentences. They hold no text, and are joined to an article by fingerprint."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import pyarrow.parquet as pq
import xxhash

from p3core.corpus.prose import sentences
from p3core.corpus.words import hash_words

TEACHING = Path(__file__).parent / "teaching"


class Picks(NamedTuple):
    """What a labeller found in one article. Each list holds sentences' keys."""

    is_opinion: bool
    shown: list[int]  # to the labeller, who saw the start and the end of a long article
    main: list[int]  # that give the main news or the thesis by themselves, the best first
    summary: list[int]  # the best that can be copied, in the order to be read
    also: list[int]  # that would serve nearly as well
    alone: list[int]  # that a reader understands without any other
    after: list[int]  # that a reader understands after the first of `main`
    junk: list[int]  # page furniture
    view: list[int]  # the author's own opinions


class Marks(NamedTuple):
    """What a labeller found wrong with one summary, read without its article. Each list has an item a sentence."""

    sentences: list[int]  # their keys in the article
    shown: list[int]  # and once edited
    dangling: list[list[int]]  # the places of the tokens that point at nothing
    is_furniture: list[bool]
    is_stray: list[bool]  # a fragment or a non sequitur


class Verdict(NamedTuple):
    """A blind review of one summary."""

    sentences: list[int]  # their keys in the article
    is_good: bool


Label = TypeVar("Label", Marks, Verdict)


def sentence_key(sentence: str) -> int:
    return xxhash.xxh32_intdigest(hash_words(sentence).tobytes())


def packaged_picks() -> dict[int, Picks]:
    """By the first fingerprint of their article."""
    return {row.pop("fingerprint"): Picks(**row) for row in pq.read_table(TEACHING / "picks.parquet").to_pylist()}


def packaged(kind: type[Label], file: str) -> dict[int, list[Label]]:
    """By the first fingerprint of their article."""
    found = defaultdict(list)
    for row in pq.read_table(TEACHING / file).to_pylist():
        found[row.pop("fingerprint")].append(kind(**row))
    return dict(found)


def labelled_furniture(articles: Iterable[tuple[str, Picks]]) -> Mapping[str, bool]:
    """From texts and their labels: sentences, and whether each is furniture."""
    keyed = ((part, sentence_key(part), picks) for text, picks in articles for part in sentences(text))
    return {part: key in picks.junk for part, key, picks in keyed if key in picks.shown}
