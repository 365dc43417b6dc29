"""Removes the page furniture (boilerplate) that the rules in `prose` miss: captions, biographies and promotions.

A linear model classifies each paragraph or sentence separately, so the result does not depend on the batch. It was
trained on text that recurs within an outlet: see scripts/fitting/furniture.py.
"""

import re
import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import MIN_PROSE_SHARE, is_widget, paragraphs, split_sentences, without_cut_off_excerpt
from p3core.corpus.words import hash_each, ngrams

WEIGHTS = Path(__file__).with_name("furniture.npz")
BUCKET_BITS = 18
# Some sites show a hover card over a surname. Scraping flattens it into the sentence as the full name, some headlines
# and "MORE".
_CARD = (
    r"\b(?P<kept>(?P<surname>[A-Z][\w'’-]{1,30})(?:,? [JS]r\.| I{2,3})?)(?: |(?<=[a-z]{3})(?=[A-Z]))"
    r"(?:(?:[A-Z(]\S{0,25}|de|van) ){1,5}(?P=surname)(?:,? [JS]r\.| I{2,3})?%s[A-Z\d'\"‘“#$].{10,700} MORE$"
)
_GLUED_CARD = re.compile(_CARD % "")
# With a space before the headlines, the first name could pass for the surname.
_SPACED_CARD = re.compile(r"(?!(?P<first>\w+) (?P<last>\w+) (?P=first) (?:\S+ ){0,2}(?P=last))" + _CARD % " ")
_POST_END = re.compile(r"\(@\w{1,20}\) [A-Z][a-z]+ \d{1,2}, \d{4}\s*$")
_MAX_CARD_LENGTH, _MAX_POST_LENGTH, _END = 900, 500, 30  # characters
_OWN_LINE = re.compile(r"(?<=\w)\n(?=[A-Z\"“][^\n]{100})")  # the line after it is too long to have been wrapped
_MARKS = ",.:/()|@-\"'?!#"
# "Photo: Jo Doe/AP" becomes "UcU UdUU". Lower-case words vanish.
_SHAPE = str.maketrans(
    string.ascii_uppercase + string.digits + _MARKS + "“”’—•",
    "U" * 26 + "9" * 10 + string.ascii_lowercase[: len(_MARKS)] + "jjkiz",
    string.ascii_lowercase,
)


def own_paragraphs(text: str) -> list[str]:
    """The paragraphs that the author wrote. For a photo gallery, the list is empty."""
    text = _without_embedded_posts(without_hover_cards(_OWN_LINE.sub("\n\n", text)))
    return _without_furniture([part for part in paragraphs(text) if not is_widget(part)])


def own_sentences(text: str) -> list[str]:
    return [sentence for paragraph in sentences_by_paragraph(text) for sentence in paragraph]


def sentences_by_paragraph(text: str) -> list[list[str]]:
    """The author's sentences, without repeats (pull quotes and captions) or an excerpt's unfinished last sentence."""
    split = list(map(split_sentences, own_paragraphs(text) or paragraphs(text)))
    left = set(_without_furniture(without_cut_off_excerpt([sentence for parts in split for sentence in parts])))
    found = []
    for parts in split:
        found.append([sentence for sentence in dict.fromkeys(parts) if sentence in left])
        left.difference_update(parts)
    return list(filter(None, found))


def without_hover_cards(text: str) -> str:
    *before, last = text.split(" MORE")
    return "".join(_without_last_card(f"{part} MORE") for part in before) + last


def _without_last_card(text: str) -> str:
    start = max(0, len(text) - _MAX_CARD_LENGTH)
    card = _GLUED_CARD.search(text, start) or _SPACED_CARD.search(text, start)
    return text[: card.end("kept")] if card else text


def _without_embedded_posts(text: str) -> str:
    """Drop embedded social media posts, which end in their author's handle and a date."""
    if "(@" not in text:
        return text
    return "\n".join(line for line in text.split("\n") if len(line) > _MAX_POST_LENGTH or not _POST_END.search(line))


def cells(pieces: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.integer], NDArray[np.floating]]:
    """The model's sparse input as rows, columns and values: unigrams and bigrams of words and of word shapes.

    The end of each piece gets features of its own, because a photo credit there marks a caption of any length.
    """
    shapes = [piece.translate(_SHAPE) for piece in pieces]
    rows, keys, values = [], [], []
    for salt, view in enumerate((pieces, shapes, [piece[-_END:].translate(_SHAPE) for piece in pieces])):
        words = hash_each([f"0start {piece} 0end" for piece in view])
        lengths, joined = np.array(list(map(len, words))), np.concatenate(words) + np.uint32(salt)
        owners = np.repeat(np.arange(len(words)), lengths)
        is_pair = owners[1:] == owners[:-1]
        rows.append(np.concatenate([owners, owners[1:][is_pair]]))
        keys += [joined, ngrams(joined, 2)[is_pair]]
        values.append((4.0 * lengths[rows[-1]]) ** -0.5)
    buckets = np.concatenate(keys) * np.uint32(0x9E3779B1) >> (32 - BUCKET_BITS)
    return np.concatenate(rows), buckets, np.concatenate(values)


def furniture_odds(pieces: Sequence[str]) -> NDArray[np.floating]:
    """For each paragraph or sentence, the log-odds that it is furniture."""
    if not pieces:
        return np.zeros(0)
    (rows, columns, values), (weights, bias) = cells(pieces), _model()
    return np.bincount(rows, weights[columns] * values) + bias


def _without_furniture(pieces: list[str]) -> list[str]:
    """Drop the pieces that the model calls furniture, unless that is most of the text, which suggests a mistake."""
    kept = [piece for piece, odds in zip(pieces, furniture_odds(pieces), strict=True) if odds < 0]
    return kept if sum(map(len, kept)) >= MIN_PROSE_SHARE * sum(map(len, pieces)) else pieces


@cache
def _model() -> tuple[NDArray[np.float32], float]:
    with np.load(WEIGHTS) as arrays:
        return arrays["weight_steps"] * arrays["step"], float(arrays["bias"])
