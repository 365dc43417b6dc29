"""Fitting the small stance model to a taught encoder's probabilities, and to labels."""

from collections.abc import Sequence

import numpy as np

from p3core.corpus.words import hash_words
from p3core.stance.bag import BagStance
from p3core.stance.features import Featurizer
from p3core.stance.lessons import Lesson
from p3core.stance.rubric import LABELS, NOT_POLITICAL
from p3core.stance.train import Recipe, choose_vocabulary, feature_matrix

_FEATURES = Recipe(longest_run=2, max_features=200_000, contrast=0, rarity=1)
_PENALTY = 1.5
_FLOOR = 0.02  # added to a probability before its logarithm is taken
_USUAL_WORDS, _MOST_WORDS = 100, 400  # a lesson weighs as the root of its length
_LABEL_WEIGHT, _NOT_POLITICAL_WEIGHT = 2, 3
# Few lessons are not about politics, so a regression understates that label.
_NOT_POLITICAL_OFFSET = 1.0


def distil(lessons: Sequence[Lesson], names: Sequence[str]) -> BagStance:
    """A ridge regression on the logarithms of the lessons' targets. `names` are of the outlets to mask."""
    from sklearn.linear_model import Ridge

    texts, targets = [hash_words(each.text) for each in lessons], np.array([each.targets for each in lessons], "f")
    vocabulary = choose_vocabulary(
        Featurizer(names, _FEATURES.longest_run), texts, np.zeros(len(texts), int), _FEATURES
    )
    weights = np.sqrt(np.minimum(list(map(len, texts)), _MOST_WORDS) / _USUAL_WORDS, dtype="f")
    is_labelled, apart = np.array([each.is_labelled for each in lessons]), LABELS.index(NOT_POLITICAL)
    weights[is_labelled] = _LABEL_WEIGHT * np.maximum(weights[is_labelled], 1)
    weights[targets[:, apart] > 0.9] *= _NOT_POLITICAL_WEIGHT
    ridge = Ridge(_PENALTY, solver="sparse_cg", tol=0.01)
    ridge.fit(feature_matrix(vocabulary, texts), np.log(targets + _FLOOR), weights)
    ridge.intercept_[apart] += _NOT_POLITICAL_OFFSET
    return BagStance("linear", vocabulary, np.ascontiguousarray(ridge.coef_.T, "f"), ridge.intercept_.astype("f"), {})
