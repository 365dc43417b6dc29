"""Distils the stance encoder into a bag-of-words model, using its probabilities and the labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from p3core.corpus.words import Words, hash_words
from p3core.sequences import in_batches
from p3core.stance.bag import BagStance
from p3core.stance.features import BUCKETS, Featurizer, Vocabulary
from p3core.stance.lessons import Lesson
from p3core.stance.rubric import LABELS, NOT_POLITICAL
from p3core.stance.slant import slants_of

_LONGEST_RUN, _MAX_FEATURES, _MIN_LESSONS = 2, 200_000, 5  # features are frequent word 1- and 2-grams
_TEXTS_AT_ONCE = 512
_PENALTY = 1.5
_FLOOR = 0.02  # added to a probability before its logarithm is taken
_USUAL_WORDS, _MOST_WORDS = 100, 400  # an example's weight grows with the square root of its length
_LABEL_WEIGHT, _NOT_POLITICAL_WEIGHT = 2, 3
# Few examples are non-political, so the regression underestimates that label. This offset corrects it.
_NOT_POLITICAL_OFFSET = 1.0
_APART = LABELS.index(NOT_POLITICAL)


def distil(lessons: Sequence[Lesson], names: Sequence[str]) -> BagStance:
    """A model with all the encoder's outputs. `names` are of the outlets to mask."""
    model = _regression(lessons, np.array([each.targets for each in lessons], "f"), names)
    model.bias[_APART] += _NOT_POLITICAL_OFFSET
    return model


def distil_sides(lessons: Sequence[Lesson], names: Sequence[str]) -> BagStance:
    """A model of only the three sides, for the guide or the judge. It treats a non-political text as center."""
    _, sides, p_political = slants_of(np.log(np.array([each.targets for each in lessons]) + 1e-4))
    return _regression(lessons, (p_political[:, None] * (sides - [0, 1, 0]) + [0, 1, 0]).astype("f"), names)


def _regression(lessons: Sequence[Lesson], targets: NDArray[np.float32], names: Sequence[str]) -> BagStance:
    """A ridge regression on the logarithms of the targets."""
    from sklearn.linear_model import Ridge

    texts = [hash_words(each.text) for each in lessons]
    vocabulary = _vocabulary(Featurizer(names, _LONGEST_RUN), texts)
    weights = np.sqrt(np.minimum(list(map(len, texts)), _MOST_WORDS) / _USUAL_WORDS, dtype="f")
    is_labelled = np.array([each.is_labelled for each in lessons])
    weights[is_labelled] = _LABEL_WEIGHT * np.maximum(weights[is_labelled], 1)
    weights[[each.targets[_APART] > 0.9 for each in lessons]] *= _NOT_POLITICAL_WEIGHT
    features = sparse.vstack([_features(vocabulary, some) for some in in_batches(texts, _TEXTS_AT_ONCE)], format="csr")
    ridge = Ridge(_PENALTY, solver="sparse_cg", tol=0.01).fit(features, np.log(targets + _FLOOR), weights)
    return BagStance("linear", vocabulary, np.ascontiguousarray(ridge.coef_.T, "f"), ridge.intercept_.astype("f"), {})


def _vocabulary(featurizer: Featurizer, texts: list[Words]) -> Vocabulary:
    """The commonest features, each scaled by its inverse document frequency."""
    counts = np.zeros(BUCKETS, np.int32)
    for some in in_batches(texts, _TEXTS_AT_ONCE):
        np.add.at(counts, featurizer.cells(some)[0], np.int32(1))
    frequent = np.flatnonzero(counts >= min(_MIN_LESSONS, counts.max()))
    kept = np.sort(frequent[np.argsort(-counts[frequent], kind="stable")[:_MAX_FEATURES]])
    return Vocabulary(featurizer, kept.astype(np.uint32), 1 + np.log(len(texts) / counts[kept]))


def _features(vocabulary: Vocabulary, texts: list[Words]) -> sparse.csr_array:
    starts, columns, values = vocabulary.weigh(texts)
    parts = (values, columns.astype(np.int32), starts.astype(np.int32))
    return sparse.csr_array(parts, shape=(len(texts), len(vocabulary.buckets)))
