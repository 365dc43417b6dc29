"""Fitting the topic model to labelled articles, and to the terms in the list of topics."""

import csv
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from p3core.analysis.discriminativeness import membership
from p3core.sequences import in_batches
from p3core.topics.features import BUCKET_BITS, Item, count, weigh
from p3core.topics.model import TopicModel
from p3core.topics.names import LISTED, TOPICS

_MIN_ARTICLES_A_WORD, _MIN_ARTICLES_A_PAIR, _PAIR_SCALE = 4, 15, 0.6
_MAX_OUTLET_SHARE = 0.7  # of a common word's articles. Beyond it, the word is that outlet's name or furniture
_COMMON = 30
_PENALTY = 0.45
_BALANCE = 0.2  # a topic's examples weigh as this power of its rarity
RECENT_WEIGHT = 2.5  # of an article with a label of the package's: those are the only ones after 2020
_TERMS_AT_ONCE, _LESSONS_A_TOPIC, _LESSON_WEIGHT = 2, 150, 0.5


class Example(NamedTuple):
    item: Item
    topic: str
    outlet: str | None = None
    weight: float = 1


def packaged_labels() -> dict[int, str]:
    """Model-labelled topics of articles from 2021 on, by their first fingerprint."""
    with Path(__file__).with_name("topic_labels.tsv").open(encoding="utf-8") as file:
        return {int(key, 16): topic for key, topic in csv.reader(file, delimiter="\t")}


def train_topics(articles: Sequence[Example]) -> TopicModel:
    from sklearn.svm import LinearSVC

    examples = [*articles, *_lessons()]
    counts = sparse.vstack([count([each.item for each in some]) for some in in_batches(examples, 2000)], format="csr")
    uses = np.bincount(counts.indices, minlength=counts.shape[1])
    is_pair = np.arange(len(uses)) >> BUCKET_BITS - 1 == 1
    buckets = np.flatnonzero(uses >= np.where(is_pair, _MIN_ARTICLES_A_PAIR, _MIN_ARTICLES_A_WORD))
    outlets = membership([each.outlet or number for number, each in enumerate(examples)])
    most = (outlets @ (counts[:, buckets] > 0)).max(axis=0).toarray()
    buckets = buckets[(uses[buckets] < _COMMON) | (most <= _MAX_OUTLET_SHARE * uses[buckets])]
    scales = (np.log(len(examples) / uses[buckets]) * np.where(is_pair[buckets], _PAIR_SCALE, 1)).astype(np.float32)

    labels = np.array([TOPICS.index(each.topic) for each in examples])
    weights = np.array([each.weight for each in examples]) * np.bincount(labels)[labels] ** -_BALANCE
    svm = LinearSVC(C=_PENALTY, dual=True, tol=0.3, random_state=0)
    svm.fit(weigh(counts[:, buckets], scales), labels, weights / weights.mean())
    return TopicModel(buckets, scales, svm.coef_.T.astype(np.float32), svm.intercept_.astype(np.float32))


def _lessons() -> list[Example]:
    """Headlines made of a few of one topic's terms."""
    chance = random.Random(0)
    return [
        Example(Item(" ".join(chance.sample(listed["terms"].split(","), _TERMS_AT_ONCE))), topic, None, _LESSON_WEIGHT)
        for topic, listed in LISTED.items()
        for _ in range(_LESSONS_A_TOPIC)
    ]
