"""The sentences that carry a text's slant, and the phrases that carry theirs. It works for any kind of model."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import sentences
from p3core.sequences import in_batches
from p3core.stance.reading import StanceReader

MAX_SENTENCES, MAX_SENTENCE_WORDS = 150, 60  # longer texts and sentences are cut
SENTENCES_FOR, SENTENCES_AGAINST, PHRASES_FOR, PHRASES_AGAINST = 3, 2, 5, 3
PHRASE_WORDS = 3
MIN_EFFECT = 0.1
_CHARACTERS_A_WORD = 20


class Part(NamedTuple):
    text: str
    effect: float  # points of slant toward the text's side. Negative if it leans the other way


class Explanation(NamedTuple):
    sentences: list[Part]
    phrases: list[Part]


def explain(reader: StanceReader, text: str, stance: str) -> Explanation:
    """A sentence's effect is its own slant, read alone. A phrase's is how much its sentence loses without it."""

    def toward_stance(texts: Sequence[str]) -> NDArray[np.float64]:
        slants = np.array([reading.lean for reading in reader(texts)])
        return {"left": -slants, "center": -np.abs(slants), "right": slants}[stance]

    opening = text[: MAX_SENTENCES * MAX_SENTENCE_WORDS * _CHARACTERS_A_WORD]
    parts = list(dict.fromkeys(map(_shortened, sentences(opening)[:MAX_SENTENCES])))
    chosen = _strongest(parts, toward_stance(parts), SENTENCES_FOR, SENTENCES_AGAINST)
    cuts = [(part, cut) for part in chosen for cut in _phrases(part.text)]
    rest = toward_stance([part.text[: cut.start] + part.text[cut.stop :] for part, cut in cuts])
    losses = np.array([part.effect for part, _ in cuts]) - rest
    phrases = [part.text[cut] for part, cut in cuts]
    return Explanation(chosen, _strongest(phrases, losses, PHRASES_FOR, PHRASES_AGAINST))


def _shortened(sentence: str) -> str:
    return " ".join(sentence[: MAX_SENTENCE_WORDS * _CHARACTERS_A_WORD].split()[:MAX_SENTENCE_WORDS])


def _phrases(sentence: str) -> list[slice]:
    """The positions of the sentence's short phrases. They do not overlap, and none crosses a punctuation mark."""
    return [
        slice(run[0].start(), run[-1].end())
        for clause in re.finditer(r"[^,;:—!?“”\"()]+", sentence)
        for run in in_batches(re.compile(r"\w+(?:['’.-]\w+)*").finditer(sentence, *clause.span()), PHRASE_WORDS)
    ]


def _strongest(texts: list[str], effects: NDArray[np.float64], n_for: int, n_against: int) -> list[Part]:
    distinct = dict(zip(texts, effects.tolist(), strict=True))
    parts = sorted(map(Part._make, distinct.items()), key=lambda part: -part.effect)
    in_favour = [part for part in parts if part.effect >= MIN_EFFECT][:n_for]
    against = [part for part in reversed(parts) if part.effect <= -MIN_EFFECT][:n_against]
    return [part._replace(effect=round(part.effect, 3)) for part in (*in_favour, *against)]
