"""Which of an article's sentences carry its news, and which its stance."""

import re

import numpy as np

from p3core.corpus.prose import has_open_quotation
from p3core.corpus.words import hash_words
from p3core.stance.model import StanceModel
from p3core.summarize.faithfulness import stands_alone

NEWS_WEIGHT = 0.3  # of being central to the article, beside 1 for carrying its stance
MAX_CARRIER_WORDS = 50
_LEANS_BACK = re.compile(
    r"\W?(?:He|She|They|It|That|This|These|Those|Such|His|Her|Their|Its|Both|Others?|Another|But|And|Or|So|Yet|Still"
    r"|Then|Also|However|Instead|Meanwhile|Nevertheless|Because|Which|First|Second|Third|Finally|Here|How|Why|Again)\b"
    r"|\(|.*\b(?:s?he|they) (?:said|says?|added|told|wrote)\b|.{0,40}\balso\b"
)
_QUESTION_OR_CAPTION = re.compile(r"\?\W?$|\d, (?:19|20)\d\d\b.{0,30}$")


def leans_back(sentence: str) -> bool:
    """Whether it needs the sentence before it."""
    return bool(_LEANS_BACK.match(sentence))


def stance_carriers(parts: list[str], stance: int, guide: StanceModel) -> list[int]:
    """The sentences of the whole article that can stand in a summary, those that say most of its stance first."""
    held = guide.probabilities(parts)[:, stance]
    merit = _standardised(np.log(held / (1 - held + 1e-9))) + NEWS_WEIGHT * _standardised(news_carried(parts, parts))
    first = {part: index for index, part in reversed(list(enumerate(parts)))}
    return [int(i) for i in np.argsort(-merit, kind="stable") if first[parts[i]] == i and _can_be_moved(parts[i])]


def _can_be_moved(sentence: str) -> bool:
    if sentence.count(" ") >= MAX_CARRIER_WORDS or _QUESTION_OR_CAPTION.search(sentence[-45:]):
        return False
    return stands_alone(sentence) and not has_open_quotation(sentence) and not leans_back(sentence)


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
