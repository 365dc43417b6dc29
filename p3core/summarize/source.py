"""Choosing the sentences that carry an article's news and its stance.

A summary drifts mostly by what it leaves out, so this choice keeps the stance more than any pick among beams does.
"""

from typing import NamedTuple

import numpy as np

from p3core.corpus.words import hash_words
from p3core.stance.model import StanceModel
from p3core.summarize.faithfulness import stands_alone


class Choice(NamedTuple):
    words: int = 130  # sentences are added until there are this many
    news_weight: float = 0.5  # of being central to the article, beside 1 for carrying its stance
    early_weight: float = 0.3  # of coming early


def choose_sentences(parts: list[str], stance: int, guide: StanceModel, choice: Choice) -> list[str]:
    """The first sentence and the best of the whole article, in the author's order."""
    lengths = np.array([part.count(" ") + 1 for part in parts])
    held = guide.probabilities(parts)[:, stance]
    merit = (
        _standardised(np.log(held / (1 - held + 1e-9)))
        + choice.news_weight * _standardised(news_carried(parts, parts))
        - choice.early_weight * _standardised(np.log1p(np.arange(len(parts))))
    )
    is_fragment = ~np.fromiter(map(stands_alone, parts), bool)
    chosen, words = {parts[0]: 0}, lengths[0]
    for index in np.lexsort((-merit, is_fragment)):
        if words >= choice.words:
            break
        if parts[index] not in chosen:
            chosen[parts[index]] = index
            words += lengths[index]
    return sorted(chosen, key=chosen.__getitem__)


def news_carried(parts: list[str], texts: list[str]) -> np.ndarray:
    """How much of the news in an article's sentences each text has: a TF-IDF cosine, in which the top counts most."""
    words = [np.unique(hash_words(text)) for text in (*parts, *texts)]
    rows = np.repeat(np.arange(len(words)), list(map(len, words)))
    columns = np.unique(np.concatenate(words), return_inverse=True)[1]
    in_article = rows < len(parts)
    sentences_with = np.bincount(columns, in_article)
    idf = np.log((len(parts) + 1) / (sentences_with + 0.5))
    news = np.bincount(columns, in_article / (1 + rows)) * idf
    lengths = np.sqrt(np.bincount(rows, idf[columns] ** 2, len(words))) * np.linalg.norm(news)
    return (np.bincount(rows, (idf * news)[columns], len(words)) / (lengths + 1e-9))[len(parts) :]


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)
