"""Choosing the sentences that carry an article's news and its stance.

A summary drifts mostly by what it leaves out, so this choice keeps the stance more than any pick among beams does.
"""

from typing import NamedTuple

import numpy as np

from p3core.corpus.prose import is_finished
from p3core.corpus.words import hash_words
from p3core.stance.linear import LinearStance

MIN_SENTENCE_WORDS = 8


class Choice(NamedTuple):
    words: int = 130  # sentences are added until there are this many
    news_weight: float = 0.5  # of being central to the article, beside 1 for carrying its stance
    early_weight: float = 0.3  # of coming early


def choose_sentences(parts: list[str], stance: int, guide: LinearStance, choice: Choice) -> list[str]:
    """The first sentence and the best of the whole article, in the author's order."""
    lengths = np.array([part.count(" ") + 1 for part in parts])
    held = guide.probabilities(parts)[:, stance]
    merit = (
        _standardised(np.log(held / (1 - held + 1e-9)))
        + choice.news_weight * _standardised(_centrality(parts, guide))
        - choice.early_weight * _standardised(np.log1p(np.arange(len(parts))))
    )
    is_fragment = (lengths < MIN_SENTENCE_WORDS) | ~np.fromiter(map(is_finished, parts), bool)
    chosen, words = {parts[0]: 0}, lengths[0]
    for index in np.lexsort((-merit, is_fragment)):
        if words >= choice.words:
            break
        if parts[index] not in chosen:
            chosen[parts[index]] = index
            words += lengths[index]
    return sorted(chosen, key=chosen.__getitem__)


def _centrality(parts: list[str], guide: LinearStance) -> np.ndarray:
    """Each sentence's summed TF-IDF cosine with the others, those near the top counting most."""
    rows, columns, values = guide.vocabulary.weigh([hash_words(part) for part in parts])
    columns = np.unique(columns, return_inverse=True)[1]
    weighted = values / np.sqrt(1 + rows)
    return np.bincount(rows, values * (np.bincount(columns, weighted)[columns] - weighted), len(parts))


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)
