"""Training a linear stance model on whole articles and on pieces as short as summaries and headlines."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from p3core.corpus.prose import paragraphs, split_sentences
from p3core.corpus.words import Words, hash_words
from p3core.hashing import number
from p3core.records import SIDES
from p3core.stance.features import BUCKETS, Featurizer, Vocabulary
from p3core.stance.linear import LinearStance


class Recipe(NamedTuple):
    max_features: int = 200_000
    min_articles: int = 3  # that a feature must be in
    regularisation: float = 15.0  # scikit-learn's C
    windows: int = 2  # a summary's worth of sentences each: the opening, then from anywhere
    window_sentences: int = 3
    piece_weight: float = 0.15  # of a window or headline, beside 1 for the article
    boilerplate_articles: int = 5  # a paragraph that this many articles share is the site's, not the author's
    outlet_articles: int = 10  # an outlet with this many articles has its name masked


class Example(NamedTuple):
    headline: str | None
    text: str
    outlet: str | None
    side: str


RECIPE = Recipe()
STAGES = 3
_TEXTS_AT_ONCE = 512


def train_linear(
    examples: Sequence[Example], names: Iterable[str], advance: Callable[[int], None], recipe: Recipe = RECIPE
) -> LinearStance:
    """`names` are outlets' names to mask, besides the examples' own. `advance(1)` is called after each of STAGES."""
    from sklearn.linear_model import LogisticRegression

    outlets = Counter(example.outlet for example in examples)
    own_names = [name.partition(" (")[0] for name, n in outlets.items() if name and n >= recipe.outlet_articles]
    featurizer = Featurizer([*names, *own_names])

    prose = [paragraphs(example.text) for example in examples]
    uses = Counter(paragraph for article in prose for paragraph in set(article))
    prose = [[part for part in article if uses[part] < recipe.boilerplate_articles] or article for article in prose]
    texts = [hash_words("\n".join(article)) for article in prose]
    vocabulary = _choose_vocabulary(featurizer, texts, recipe)
    advance(1)

    sides = [example.side for example in examples]
    for example, article in zip(examples, prose, strict=True):
        pieces = _pieces(example, article, recipe)
        texts += map(hash_words, pieces)
        sides += [example.side] * len(pieces)
    matrix = sparse.vstack([_matrix(vocabulary, chunk) for chunk in _chunks(texts)], format="csr")
    advance(1)

    weights = np.where(np.arange(len(texts)) < len(examples), 1, recipe.piece_weight)
    # On rows of length 1, SAG converges ten times as fast as the default solver.
    fitted = LogisticRegression(
        C=recipe.regularisation, class_weight="balanced", solver="sag", tol=0.01, max_iter=2000, random_state=0
    ).fit(matrix, [SIDES.index(side) for side in sides], sample_weight=weights)
    advance(1)
    return LinearStance(vocabulary, fitted.coef_.astype(np.float32), fitted.intercept_.astype(np.float32))


def _choose_vocabulary(featurizer: Featurizer, texts: list[Words], recipe: Recipe) -> Vocabulary:
    articles = np.zeros(BUCKETS, np.int32)
    for chunk in _chunks(texts):
        owners, buckets = featurizer.buckets(chunk)
        cells = np.sort((owners << 32) | buckets)
        np.add.at(articles, cells[np.diff(cells, prepend=-1) != 0] & 0xFFFFFFFF, np.int32(1))
    frequent = np.flatnonzero(articles >= min(recipe.min_articles, articles.max()))
    kept = np.sort(frequent[np.argsort(-articles[frequent], kind="stable")[: recipe.max_features]])
    return Vocabulary(featurizer, kept.astype(np.uint32), 1 + np.log((1 + len(texts)) / (1 + articles[kept])))


def _pieces(example: Example, article: list[str], recipe: Recipe) -> list[str]:
    chance = random.Random(number("window", article[:1]))
    starts = [0, *(chance.randrange(len(article)) for _ in range(recipe.windows - 1))] if article else []
    windows = [
        " ".join(islice((s for part in article[start:] for s in split_sentences(part)), recipe.window_sentences))
        for start in starts
    ]
    return [*windows, example.headline] if example.headline else windows


def _chunks(texts: list[Words]) -> Iterable[list[Words]]:
    return (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))


def _matrix(vocabulary: Vocabulary, texts: list[Words]) -> sparse.csr_array:
    rows, columns, values = vocabulary.weigh(texts)
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((values, cells), shape=(len(texts), len(vocabulary.buckets)))
