"""Stance metrics for summaries and flips, and accuracy metrics for the stance models themselves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from p3core.metrics import Scores
from p3core.metrics.intervals import Figure, bootstrap
from p3core.records import SIDES
from p3core.stance.model import StanceModel


def stance_kept(model: StanceModel, articles: Sequence[str], summaries: Sequence[str]) -> Scores:
    """Compare each summary's stance with its article's, counting left as -1, center as 0 and right as 1.

    `suc` is whether they are the same, `shift` is the summary's minus the article's, and `dist` is the absolute shift.
    A missing summary, given as "", gets the largest possible distance.
    """
    distinct = list(dict.fromkeys(articles))
    label = dict(zip(distinct, model.probabilities(distinct).argmax(axis=1), strict=True))
    before, read = np.array([label[article] for article in articles]), model.probabilities(summaries)
    is_missing = np.array([not text for text in summaries])
    shift = np.where(is_missing, np.where(before, 0, 2), read.argmax(axis=1)) - before
    found = {"suc": shift == 0, "dist": np.abs(shift), "shift": shift}
    found["p_article_stance"] = ~is_missing * read[np.arange(len(before)), before].round(6)
    return {metric: values.astype(float).tolist() for metric, values in found.items()}


def agreement(one: StanceModel, other: StanceModel, texts: Sequence[str]) -> Scores:
    """Whether two models give each text the same stance. Their disagreement limits the `suc` that is achievable."""
    labels = (model.probabilities(texts).argmax(axis=1) for model in (one, other))
    return {"agreement": np.equal(*labels).astype(float).tolist()}


def stance_flipped(model: StanceModel, headlines: Sequence[str], flips: Sequence[str], to: Sequence[str]) -> Scores:
    """Left against right. `moved`: the flip leans more as asked than its headline. `flip_rate`: and reads as that side.

    A declined flip, given as "", is a miss.
    """
    toward = np.array([1 if side == "right" else -1 for side in to])
    before, after = (toward * np.log(p[:, 2] / p[:, 0]) for p in map(model.probabilities, (headlines, flips)))
    moved = np.array([bool(flip) for flip in flips], float) * (after > before)
    return {"flip_rate": (moved * (after > 0)).tolist(), "moved": moved.tolist()}


def macro_f1(truth: NDArray[np.integer], predicted: NDArray[np.integer]) -> float:
    """The mean F1 over the sides that occur. scikit-learn's is too slow for a thousand calls per interval."""
    count = len(SIDES)
    confusion = np.bincount(truth * count + predicted, minlength=count * count).reshape(count, count)
    mentions = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float((2 * confusion.diagonal()[mentions > 0] / mentions[mentions > 0]).mean())


def macro_f1_figure(truth: NDArray[np.integer], predicted: NDArray[np.integer]) -> Figure:
    return bootstrap(lambda picks: macro_f1(truth[picks], predicted[picks]), len(truth), (0.0, 1.0))


def auc_figure(is_right: NDArray[np.bool_], leans: NDArray[np.floating]) -> Figure:
    """How often a right text leans further right than a left one. A tie counts half."""

    def auc(picks: NDArray[np.int64]) -> float:
        left, right = np.sort(leans[picks][~is_right[picks]]), leans[picks][is_right[picks]]
        below = np.searchsorted(left, right).sum() + np.searchsorted(left, right, "right").sum()
        return below / (2 * len(left) * len(right)) if len(left) and len(right) else 0.5

    return bootstrap(auc, len(leans), (0.0, 1.0))


def calibration_error(truth: NDArray[np.integer], probabilities: NDArray[np.floating]) -> Figure:
    """The expected calibration error, over ten bins of equal width."""
    confidence = probabilities.max(axis=1)
    bins, gaps = np.minimum(10 * confidence, 9).astype(int), confidence - (probabilities.argmax(axis=1) == truth)
    return bootstrap(lambda picks: np.abs(np.bincount(bins[picks], gaps[picks])).sum() / len(picks), len(truth), (0, 1))
