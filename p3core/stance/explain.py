"""What moved a text's stance, found by leaving parts of it out. It works for any kind of model."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import sentences
from p3core.stance.model import StanceModel

MAX_SENTENCES = 150  # of a longer text, the start is explained
SENTENCES_FOR, SENTENCES_AGAINST, PHRASES_FOR, PHRASES_AGAINST = 3, 2, 5, 3
PHRASE_WORDS, MAX_SENTENCE_WORDS = 3, 60
_WORD = re.compile(r"\w+(?:['’.-]\w+)*")


class Part(NamedTuple):
    text: str
    effect: float  # how much the log-odds of the text's stance fall without it. Negative where it speaks against


class Explanation(NamedTuple):
    sentences: list[Part]
    phrases: list[Part]


def explain(model: StanceModel, text: str) -> Explanation:
    parts = sentences(text)[:MAX_SENTENCES]
    stance, whole = int(model.probabilities([text]).argmax()), " ".join(parts)

    def effects(variants: list[str]) -> NDArray[np.float64]:
        held = model.probabilities([whole, *variants])[:, stance].clip(1e-9, 1 - 1e-9)
        odds = np.log(held / (1 - held))
        return odds[0] - odds[1:]

    distinct = list(dict.fromkeys(parts))
    by_sentence = effects([" ".join(part for part in parts if part != gone) for gone in distinct])
    chosen = _strongest(distinct, by_sentence, SENTENCES_FOR, SENTENCES_AGAINST)
    phrases = list({phrase.lower(): phrase for sentence, _ in chosen for phrase in _phrases(sentence)}.values())
    by_phrase = effects([re.sub(rf"(?i)\b{re.escape(phrase)}\b", " ", whole) for phrase in phrases])
    return Explanation(chosen, _strongest(phrases, by_phrase, PHRASES_FOR, PHRASES_AGAINST, is_overlap_kept=False))


def _phrases(sentence: str) -> list[str]:
    """Runs of words that start and end with a word of some substance. Every "the" left out would outweigh them."""
    words = list(_WORD.finditer(sentence))[:MAX_SENTENCE_WORDS]
    return [
        sentence[first.start() : last.end()]
        for index, first in enumerate(words)
        for last in words[index : index + PHRASE_WORDS]
        if all(len(word[0]) > 3 or word[0][1:].isupper() for word in (first, last))
    ]


def _strongest(
    texts: list[str], effects: NDArray[np.float64], n_for: int, n_against: int, *, is_overlap_kept: bool = True
) -> list[Part]:
    found: list[Part] = []
    for sign, count in ((1, n_for), (-1, n_against)):
        most = len(found) + count
        for index in np.argsort(-sign * effects, kind="stable"):
            effect, words = round(float(effects[index]), 3), set(texts[index].lower().split())
            is_new = is_overlap_kept or all(words.isdisjoint(part.text.lower().split()) for part in found)
            if len(found) < most and sign * effect > 0 and is_new:
                found.append(Part(texts[index], effect))
    return found
