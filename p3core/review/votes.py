"""From reviewers' answers to verdicts, and how far the reviewers agree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from p3core.metrics.intervals import Figure, bootstrap, mean
from p3core.review.questions import NOT_SURE, QUESTIONS


def majority(name: str, answers: Sequence[str]) -> str:
    """The majority answer. "Fully" and "partly" are merged first, which is needed to reproduce the paper's Table 2."""
    question = QUESTIONS[name]
    merged = [question.answers[0] if question.is_scale and each == question.answers[1] else each for each in answers]
    return next((answer for answer, votes in Counter(merged).items() if 2 * votes > len(merged)), NOT_SURE)


def agreement(items: Sequence[Sequence[str]]) -> dict[str, Figure]:
    """Raw agreement, which the paper calls kappa, and Fleiss' kappa. Each item has two answers or more, unmerged."""
    kinds = sorted({answer for item in items for answer in item})
    counts = np.array([[item.count(kind) for kind in kinds] for item in items])
    raters = counts.sum(axis=1)
    agreed = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))

    def kappa(picks: np.ndarray) -> float:
        by_chance = np.square(counts[picks].sum(axis=0) / raters[picks].sum()).sum()
        return (agreed[picks].mean() - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0

    found = {"raw_agreement": mean(agreed.tolist(), (0.0, 1.0))}
    return found | ({"kappa": bootstrap(kappa, len(items), (-1.0, 1.0))} if len(kinds) > 1 else {})
