"""The topic model: a linear classifier, whose reading of an article is pooled with those of its event's others."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from p3core.topics.features import BUCKET_BITS, Item, count, weigh
from p3core.topics.names import BROAD, OTHER, TOPICS, topic_named

Floats = NDArray[np.float32]

FILE = "topics.npz"
MIN_KNOWN = 0.35  # the share of its words and pairs that the model must know. In English news it knows about 0.7
EVENT_WEIGHT = 2  # of the event's mean scores, beside 1 for the article's own
_STEP = 1 / 32  # weights are stored in whole steps, which compress well


class TopicModel:
    def __init__(self, buckets: NDArray[np.integer], scales: Floats, weights: Floats, bias: Floats) -> None:
        """`weights` are [buckets, TOPICS]."""
        self.buckets, self.scales, self.weights, self.bias = buckets, scales, weights, bias

    def scores(self, items: Sequence[Item]) -> Floats:
        """[items, TOPICS]. A row is NaN where too few words are known, as in another language."""
        counts = count(items, self._column_of)
        known = counts[:, :-1]
        scores = weigh(known, self.scales) @ self.weights + self.bias
        scores[known.sum(axis=1) <= MIN_KNOWN * counts.sum(axis=1)] = np.nan
        return scores

    @cached_property
    def _column_of(self) -> NDArray[np.int32]:
        columns = np.full(1 << BUCKET_BITS, len(self.buckets), np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / FILE,
            bucket_steps=np.diff(self.buckets, prepend=0).astype(np.uint32),
            scales=self.scales.astype(np.float16),
            weight_steps=(self.weights / _STEP).round().astype(np.int16),
            bias=self.bias,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / FILE) as arrays:
            weights = np.multiply(arrays["weight_steps"], np.float32(_STEP), order="C")
            return cls(arrays["bucket_steps"].cumsum(), arrays["scales"].astype(np.float32), weights, arrays["bias"])


def choose_topics(scores: Floats, events: Sequence[Hashable], source_topics: Sequence[str | None]) -> list[str]:
    """Each article's topic: its source's, where that is a specific one of the list, and else the best scored.

    Articles of one event vote together, so that a side's choice of words does not move its coverage to another topic.
    """
    numbers: dict[Hashable, int] = {}
    places = np.array([numbers.setdefault(event, len(numbers)) for event in events], int)
    is_read, totals = ~np.isnan(scores[:, 0]), np.zeros((len(numbers), len(TOPICS)))
    np.add.at(totals, places[is_read], scores[is_read])
    voters = np.bincount(places[is_read], minlength=len(numbers))[places]
    pooled = np.nan_to_num(scores) + EVENT_WEIGHT * totals[places] / np.maximum(voters, 1)[:, None]
    named = map(topic_named, source_topics)
    return [
        own if own and own != BROAD else TOPICS[best] if has_voters else own or OTHER
        for own, best, has_voters in zip(named, pooled.argmax(axis=1), voters, strict=True)
    ]
