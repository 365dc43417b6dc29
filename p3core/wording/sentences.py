"""The sentence of a left and of a right article on one event that show best how their framing differs."""

from typing import NamedTuple

import numpy as np

from p3core.corpus.furniture import own_sentences
from p3core.corpus.prose import is_finished
from p3core.corpus.words import hash_each, hash_words
from p3core.stance.slant import SlantModel
from p3core.wording.runs import FUNCTION_WORDS

MAX_SENTENCES = 25  # of each article, the first are read
_WORDS = range(8, 56)
_SHARED_WEIGHT = 3  # what sharing all their words would add to a pair's gap, in points of slant
_FUNCTION_WORDS = hash_words(" ".join(FUNCTION_WORDS))


class Sentence(NamedTuple):
    sentence: str
    slant: float


def differing_sentences(model: SlantModel, left: str, right: str) -> tuple[Sentence, ...]:
    """The two whose slants are furthest apart, with a bonus for speaking of the same things. None if no two differ."""
    lefts, rights = _candidates(left), _candidates(right)
    if not (lefts and rights):
        return ()
    left_slants, right_slants = np.split(model.slants(lefts + rights).slant, [len(lefts)])
    left_words, right_words = (
        [set(np.setdiff1d(one, _FUNCTION_WORDS)) for one in hash_each(own)] for own in (lefts, rights)
    )
    shared = np.array([[len(a & b) / max(len(a) * len(b), 1) ** 0.5 for b in right_words] for a in left_words])
    gaps = right_slants - left_slants[:, None]
    scores = np.where(gaps > 0, gaps + _SHARED_WEIGHT * np.minimum(shared, 0.4), -np.inf)
    i, j = np.unravel_index(scores.argmax(), scores.shape)
    if gaps[i, j] <= 0:
        return ()
    return Sentence(lefts[i], round(float(left_slants[i]), 2)), Sentence(rights[j], round(float(right_slants[j]), 2))


def _candidates(text: str) -> list[str]:
    """Quoting an opponent is not framing, so a sentence with a long quotation is used only for want of others."""
    whole = [one for one in own_sentences(text)[:MAX_SENTENCES] if len(one.split()) in _WORDS and is_finished(one)]
    return [one for one in whole if _quoted_share(one) < 0.25] or whole


def _quoted_share(sentence: str) -> float:
    parts = sentence.replace("“", '"').replace("”", '"').split('"')
    return sum(map(len, parts[1::2])) / len(sentence) if len(parts) % 2 else 1
