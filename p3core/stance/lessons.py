"""The slant models' training examples ("lessons"): packaged labels, matched by fingerprint, and model-written texts."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq

from p3core.corpus.prose import paragraphs
from p3core.records import SIDES
from p3core.stance.examples import Example
from p3core.stance.rubric import LABELS, NOT_POLITICAL, side_of_label
from p3core.text.hashing import number

TEACHING = Path(__file__).parent / "teaching"
_NEIGHBOUR = 0.06  # label smoothing toward each adjacent slant, since careful labellers often differ by one
_HELD_OUT_ONE_IN = 12  # of the written groups


class Lesson(NamedTuple):
    text: str
    targets: tuple[float, ...]  # a probability for each label, and then for each side. An unknown part is all 0
    fingerprint: int | None = None  # the first fingerprint of its article, if it has one
    is_labelled: bool = True  # if False, the targets are an encoder's probabilities


class Labelled(NamedTuple):
    text: str
    label: str
    group: str = ""  # shared by texts that mirror each other


def lesson(text: str, label: str | None, side: str | None, fingerprint: int | None = None) -> Lesson:
    shares = np.array([label == each for each in LABELS], float)
    if label and label != NOT_POLITICAL:
        shares[:-1] = np.convolve(shares[:-1], [_NEIGHBOUR, 1 - 2 * _NEIGHBOUR, _NEIGHBOUR], "same")
        shares /= shares.sum()
    return Lesson(text, (*shares.round(3).tolist(), *(float(side == each) for each in SIDES)), fingerprint)


def unrated_lesson(text: str, label: str, fingerprint: int | None = None) -> Lesson:
    """An example from a text that no outlet published. Its label's side is used in place of an outlet's side."""
    return lesson(text, label, side_of_label(label), fingerprint)


def written(name: str) -> list[Labelled]:
    """The model-written texts in one of the package's files."""
    rows = (line.split("\t") for line in _lines(name))
    return [Labelled(text, label, group) for group, label, text in rows]


def written_split(is_held_out: bool) -> list[Labelled]:
    """The model-written texts for training, or the held-out ones. Mirrored texts are in the same split."""
    return [each for each in written("written") if (number(each.group) % _HELD_OUT_ONE_IN == 0) == is_held_out]


def written_lessons(half: int | None = None) -> list[Lesson]:
    """All, or half 0 or 1 of them."""
    return [
        unrated_lesson(each.text, each.label)
        for each in written_split(is_held_out=False)
        if half in (None, number("half", each.group) % 2)
    ]


def labelled_lessons(articles: Mapping[int, Example], most: int) -> list[Lesson]:
    """Up to `most` labelled texts of each kind, from `articles`, which is keyed by first fingerprint.

    Most news is balanced, so the rarer labels are oversampled.
    """
    kinds: dict[str, list[dict[str, Any]]] = {}
    for row in _rows("labels", articles):
        kinds.setdefault(row["kind"], []).append(row)
    chance, found = random.Random(0), []
    for rows in kinds.values():
        counts = Counter(row["label"] for row in rows)
        for row in sorted(rows, key=lambda row: chance.expovariate(counts[row["label"]] ** -0.5))[:most]:
            key, article = row["fingerprint"], articles[row["fingerprint"]]
            if row["written"]:
                found.append(unrated_lesson(row["written"], row["label"], key))
            elif text := article.headline if row["kind"] == "headline" else _stretch(prose_words(article.text), row):
                found.append(lesson(text, row["label"], article.side, key))
    return found


def soft_lessons(articles: Mapping[int, Example], most: int) -> list[Lesson]:
    """Up to `most` passages of these articles, with a large encoder's probabilities as their targets."""
    rows = list(_rows("stretches", articles))
    chosen = sorted(random.Random(0).sample(range(len(rows)), min(most, len(rows))))
    found, key, words = [], None, list[str]()
    for row in map(rows.__getitem__, chosen):  # an article's stretches are next to each other
        if row["fingerprint"] != key:
            key, words = row["fingerprint"], prose_words(articles[row["fingerprint"]].text)
        found.append(Lesson(_stretch(words, row), tuple(share / 100 for share in row["percents"]), key, False))
    return [each for each in found if each.text]


def rated_lessons(articles: Mapping[int, Example], most: int) -> list[Lesson]:
    """Up to `most` articles whose only target is their outlet's side."""
    return [
        lesson(" ".join(paragraphs(articles[key].text)), None, articles[key].side, key)
        for key in sorted(articles)[:most]
    ]


def labelled_articles() -> dict[int, str]:
    """The labels of whole validation articles, by first fingerprint. They are only used to compare models."""
    rows = (line.split("\t") for line in _lines("validation"))
    return {int(key): label for key, label in rows}


def prose_words(text: str) -> list[str]:
    return " ".join(paragraphs(text)).split()


def _stretch(words: Sequence[str], row: dict[str, Any]) -> str:
    return " ".join(words[row["first_word"] : row["first_word"] + row["n_words"]])


def _lines(name: str) -> list[str]:
    return (TEACHING / f"{name}.tsv").read_text("utf-8").splitlines()[1:]


def _rows(name: str, articles: Mapping[int, Example]) -> Iterator[dict[str, Any]]:
    return (row for row in pq.read_table(TEACHING / f"{name}.parquet").to_pylist() if row["fingerprint"] in articles)
