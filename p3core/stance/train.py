"""Training a bag-of-words stance model on whole articles, and on pieces as short as summaries and headlines."""

import random
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from p3core.corpus.words import Words, hash_words
from p3core.hashing import number
from p3core.records import SIDES
from p3core.sequences import in_batches
from p3core.stance.bag import BagStance
from p3core.stance.calibration import calibrate
from p3core.stance.examples import Example, outlet_names, own_paragraphs, window
from p3core.stance.features import BUCKETS, Featurizer, Vocabulary

Labels = NDArray[np.integer]
Floats = NDArray[np.float32]


class Recipe(NamedTuple):
    kind: Literal["linear", "network"] = "linear"
    longest_run: int = 3  # of words
    max_features: int = 300_000
    min_articles: int = 5  # that a feature must be in
    contrast: float = 0.85  # a feature is scaled by this power of how unevenly the sides use it
    rarity: float = 0.0  # and by this power of its inverse document frequency
    lead_weight: float = 0.15  # beside 1 for the article
    window_weight: float = 0.08  # of each of two windows from anywhere
    headline_weight: float = 0.25


LINEAR = Recipe()
NETWORK = Recipe("network", longest_run=2, max_features=100_000, contrast=0.5, rarity=0.5)
STAGES = 4
HIDDEN_UNITS, NETWORK_EPOCHS, MIN_NETWORK_STEPS = 16, 2, 200
_SMOOTHING = 2  # articles of each side that every feature is taken to be in
_TEXTS_AT_ONCE = 512


def train_bag(
    examples: Sequence[Example], held_out: Sequence[Example], advance: Callable[[int], None], recipe: Recipe = LINEAR
) -> BagStance:
    """The model, calibrated on `held_out`. `advance(1)` is called after each of STAGES."""
    prose, sides = own_paragraphs(examples), np.array([SIDES.index(example.side) for example in examples])
    texts = [hash_words("\n".join(article)) for article in prose]
    vocabulary = choose_vocabulary(Featurizer(outlet_names(examples), recipe.longest_run), texts, sides, recipe)
    advance(1)

    owners, weights = list(range(len(examples))), [1.0] * len(examples)
    for owner, (example, article) in enumerate(zip(examples, prose, strict=True)):
        for piece, weight in _pieces(example, article, recipe):
            texts.append(hash_words(piece))
            owners.append(owner)
            weights.append(weight)
    del prose
    matrix = feature_matrix(vocabulary, texts)
    advance(1)

    balance = len(sides) / (len(SIDES) * np.bincount(sides)[sides[owners]])
    if recipe.kind == "network":
        first, bias, head = _fit_network(matrix, sides[owners], balance * weights)
    else:
        (first, bias), head = _fit_linear(matrix, sides[owners], balance * weights), {}
    model = BagStance(recipe.kind, vocabulary, np.ascontiguousarray(first), bias, head)
    advance(1)
    model.calibration = calibrate(model.logits, held_out)
    advance(1)
    return model


def _fit_linear(matrix: sparse.csr_array, labels: Labels, weights: Floats) -> tuple[Floats, Floats]:
    from sklearn.svm import LinearSVC

    fitted = LinearSVC(dual=True, tol=0.5, random_state=0).fit(matrix, labels, weights)
    return fitted.coef_.T.astype(np.float32), fitted.intercept_.astype(np.float32)


def _fit_network(matrix: sparse.csr_array, sides: Labels, weights: Floats) -> tuple[Floats, Floats, dict[str, Any]]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    size = min(max(NETWORK_EPOCHS * len(sides) // MIN_NETWORK_STEPS, 1), 256)
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=1e-3, batch_size=size, learning_rate_init=0.004, max_iter=NETWORK_EPOCHS, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # more epochs only overfit
        network.fit(matrix, sides, weights)
    head = {"weights": network.coefs_[1].tolist(), "bias": network.intercepts_[1].tolist()}
    return network.coefs_[0], network.intercepts_[0], head


def choose_vocabulary(featurizer: Featurizer, texts: list[Words], sides: Labels, recipe: Recipe) -> Vocabulary:
    articles = np.zeros(BUCKETS, np.int32)
    for chunk in in_batches(texts, _TEXTS_AT_ONCE):
        np.add.at(articles, featurizer.cells(chunk)[0], np.int32(1))
    frequent = np.flatnonzero(articles >= min(recipe.min_articles, articles.max()))
    kept = np.sort(frequent[np.argsort(-articles[frequent], kind="stable")[: recipe.max_features]])
    vocabulary = Vocabulary(featurizer, kept.astype(np.uint32), np.ones(len(kept)))

    counts = np.full((len(SIDES), len(kept)), _SMOOTHING, np.int32)
    for index, chunk in enumerate(in_batches(texts, _TEXTS_AT_ONCE)):
        rows, columns = vocabulary.find(chunk)
        np.add.at(counts, (sides[index * _TEXTS_AT_ONCE + rows], columns), np.int32(1))
    contrast = np.log(counts / counts.sum(axis=1, keepdims=True)).std(axis=0) + 1e-3  # after Wang and Manning's NBSVM
    rarity = 1 + np.log(len(texts) / articles[kept])
    return Vocabulary(featurizer, vocabulary.buckets, (contrast**recipe.contrast * rarity**recipe.rarity))


def _pieces(example: Example, article: list[str], recipe: Recipe) -> list[tuple[str, float]]:
    chance = random.Random(number("window", article[:1]))
    windows = [(window(article[chance.randrange(len(article) or 1) :]), recipe.window_weight) for _ in range(2)]
    pieces = [(window(article), recipe.lead_weight), *windows, (example.headline, recipe.headline_weight)]
    return [(text, weight) for text, weight in pieces if text]


def feature_matrix(vocabulary: Vocabulary, texts: list[Words]) -> sparse.csr_array:
    return sparse.vstack([_matrix(vocabulary, chunk) for chunk in in_batches(texts, _TEXTS_AT_ONCE)], format="csr")


def _matrix(vocabulary: Vocabulary, texts: list[Words]) -> sparse.csr_array:
    starts, columns, values = vocabulary.weigh(texts)
    parts = (values, columns.astype(np.int32), starts.astype(np.int32))
    return sparse.csr_array(parts, shape=(len(texts), len(vocabulary.buckets)))
