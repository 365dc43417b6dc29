"""How well an SVM tells left from right in articles, paragraphs and sentences (the paper's Table 4)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.analysis import svm
from p3core.corpus.prose import split_sentences
from p3core.corpus.words import Words, hash_words
from p3core.metrics.intervals import Figure, bootstrap

SEGMENTS = {"article": None, "paragraph": 10, "sentence": 1}  # in sentences: the paper's paragraph is a run of ten
TOP_SOURCES = 10
MIN_TRAIN, MIN_TEST = 10, 2  # articles a side


class Document(NamedTuple):
    sentences: list[Words]
    is_right: bool
    source: str | None


class _Segments(NamedTuple):
    words: list[Words]
    owners: NDArray[np.int64]  # the index of each one's document
    is_right: NDArray[np.bool_]
    sources: list[str | None]


def document(text: str, side: str, source: str | None) -> Document:
    """`text` has a blank line between paragraphs, as `without_mastheads` leaves it."""
    found = (hash_words(sentence) for paragraph in text.split("\n\n") for sentence in split_sentences(paragraph))
    return Document([words for words in found if len(words)], side == "right", source)


def accuracies(train: Sequence[Document], test: Sequence[Document], *, by_source: bool) -> Iterator[dict[str, Any]]:
    """Accuracy figures, each with its `method`, `segment` and `is_normalised`.

    A segment length with too few articles is skipped. The interval resamples whole articles, or whole sources if
    `by_source` is set. `n` is the number of test articles.
    """
    for segment, size in SEGMENTS.items():
        known, new = _cut(train, size), _cut(test, size)
        if _fewest(known) < MIN_TRAIN or _fewest(new) < MIN_TEST:
            continue
        if not (matrices := svm.features(known.words, new.words)):
            continue
        units = np.unique(np.array(new.sources, str) if by_source else new.owners, return_inverse=True)[1]
        for is_normalised in (False, True):
            taught, weights = (
                source_weights(each.is_right, each.sources) if is_normalised else np.ones(len(each.words))
                for each in (known, new)
            )
            taught *= len(taught) / 2 / np.bincount(known.is_right, taught)[known.is_right.astype(int)]  # equal sides
            guesses = {
                "svm": svm.predict(matrices[0], known.is_right, taught, matrices[1]),
                "majority": np.bincount(new.is_right, weights).argmax(),
            }
            for method, guess in guesses.items():
                figure = _accuracy(guess == new.is_right, weights, units)._replace(n=len(set(new.owners)))
                yield {"method": method, "segment": segment, "is_normalised": is_normalised} | figure._asdict()


def source_weights(is_right: NDArray[np.bool_], sources: Sequence[str | None]) -> NDArray[np.float64]:
    """Weights that replace the paper's upsampling: a side's ten most common sources each weigh as much as its largest.

    Each side keeps its total weight. No text is duplicated, so none can end up in both training and test.
    """
    weights = np.ones(len(sources))
    for side in np.unique(is_right):
        members = np.flatnonzero(is_right == side).tolist()
        top = dict(Counter(sources[index] for index in members).most_common(TOP_SOURCES))
        most = max(top.values())
        upsampled = np.array([most / top.get(sources[index], most) for index in members])
        weights[members] = upsampled / upsampled.mean()
    return weights


def _cut(documents: Sequence[Document], size: int | None) -> _Segments:
    """Cut the documents into segments of `size` sentences, and drop the remainder. None keeps them whole."""
    words, owners = [], []
    for index, (sentences, *_) in enumerate(documents):
        step = size or max(len(sentences), 1)
        for end in range(step, len(sentences) + 1, step):
            words.append(np.concatenate(sentences[end - step : end]))
            owners.append(index)
    is_right = np.array([documents[index].is_right for index in owners], bool)
    return _Segments(words, np.array(owners, np.int64), is_right, [documents[index].source for index in owners])


def _fewest(segments: _Segments) -> int:
    return min(len(np.unique(segments.owners[segments.is_right == side])) for side in (False, True))


def _accuracy(is_hit: NDArray[np.bool_], weights: NDArray[np.float64], units: NDArray[np.int64]) -> Figure:
    hits, totals = np.bincount(units, weights * is_hit), np.bincount(units, weights)
    return bootstrap(lambda picks: hits[picks].sum() / totals[picks].sum(), len(totals), (0.0, 1.0))
