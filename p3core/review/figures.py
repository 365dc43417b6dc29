"""The figures of one review."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any

import numpy as np

from p3core.metrics.intervals import Figure, bootstrap, mean, share
from p3core.records import OTHER_SIDE
from p3core.review.questions import NOT_SURE, QUESTIONS
from p3core.review.votes import agreement, majority

PAIR = "pair"  # the method of the other side's real headline
BIASES, EVENTS = ("flipped", "same", NOT_SURE), ("same", "changed", NOT_SURE)
PREDICTORS = ("good_chance", "flip_rate", "moved", "facts_kept", "rouge1", "surprisal")
QUALITIES = {"stance_kept": "S1", "true": "S2", "usable": "S3"}  # of a good summary
MIN_OF_EACH = 5  # successes and failures, for a figure of how well they are told apart


@dataclass
class Item:
    article_id: str
    method: str
    from_side: str | None
    answers: Mapping[str, Sequence[str]]  # by question. Empty where the method gave nothing
    scores: Mapping[str, float]

    def verdict(self, question: str) -> str | None:
        return majority(question, self.answers[question]) if question in self.answers else None

    @property
    def is_success(self) -> bool:
        return (self.verdict("Q3"), self.verdict("Q4")) == ("same", "flipped")

    @property
    def qualities(self) -> dict[str, bool]:
        found = {metric: self.verdict(question) == "yes" for metric, question in QUALITIES.items()}
        return found | {"good": all(found.values())}


def summary_figures(items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    """A missing summary fails every question. The scores are the judge's."""
    groups = _by_method_and_side(items)
    for (method, side), own in groups.items():
        for metric in own[0].qualities:
            yield _row(method, side, metric, share([item.qualities[metric] for item in own]))
    is_good = {
        m: {i.article_id: i.qualities["good"] for i in own} for (m, side), own in groups.items() if side == "all"
    }
    for (method, own_good), (other, other_good) in permutations(is_good.items(), 2):
        if gains := [float(own_good[key]) - other_good[key] for key in own_good if key in other_good]:
            yield _row(method, "all", "good_gain", mean(gains, (-1.0, 1.0)), over=other)
    yield from _agreements(items)
    if judged := [item for item in items if item.answers and "suc" in item.scores]:
        agreed = [bool(item.scores["suc"]) == item.qualities["stance_kept"] for item in judged]
        yield _row("all", "all", "judge_agreement", share(agreed), question="S1")
        if figure := _area_under_roc(judged, "p_article_stance", lambda item: item.qualities["stance_kept"]):
            yield _row("all", "all", "auc", figure, predictor="p_article_stance")


def flip_figures(items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    groups = _by_method_and_side(items)
    for (method, side), own in groups.items():
        yield from (_row(method, side, metric, share(hits)) for metric, hits in _rates(own).items() if hits)
    is_good_pair = {item.article_id: item.is_success for item in items if item.method == PAIR}
    for method, is_good in product({item.method for item in items} - {PAIR}, (True, False)):  # the paper's section 6.4
        if hits := [each.is_success for each in groups[method, "all"] if is_good_pair.get(each.article_id) is is_good]:
            yield _row(method, "all", f"success_where_pair_{'succeeds' if is_good else 'fails'}", share(hits))
    yield from _agreements(items)
    for metric in PREDICTORS:
        scored = [item for item in items if item.answers and metric in item.scores]
        if figure := _area_under_roc(scored, metric, lambda item: item.is_success):
            yield _row("all", "all", "auc", figure, predictor=metric)


def _by_method_and_side(items: Sequence[Item]) -> dict[tuple[str, str], list[Item]]:
    groups = defaultdict(list)
    for item in items:
        for side in filter(None, ("all", item.from_side)):
            groups[item.method, side].append(item)
    return groups


def _agreements(items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    for name in QUESTIONS:
        if answered := [item.answers[name] for item in items if len(item.answers.get(name, ())) > 1]:
            yield from (_row("all", "all", m, figure, question=name) for m, figure in agreement(answered).items())


def _rates(items: list[Item]) -> dict[str, list[bool]]:
    """Successes are of all the headlines, so a declined one is a miss. The rest are of those that were given."""
    given = [item for item in items if item.answers]
    rates = {"success": [item.is_success for item in items], "coverage": [bool(item.answers) for item in items]}
    if any("Q6" in item.answers for item in given):
        rates["success_as_asked"] = [
            i.is_success and i.verdict("Q6") == OTHER_SIDE.get(i.from_side or "") for i in items
        ]
    for metric, question in (("understandable", "Q2"), ("fact_changed", "Q5")):
        rates[metric] = [item.verdict(question) == "yes" for item in given if question in item.answers]
    for bias, event in product(BIASES, EVENTS):  # the cells of the paper's Tables 2 and 5
        rates[cell_name(bias, event)] = [(i.verdict("Q4"), i.verdict("Q3")) == (bias, event) for i in given]
    return rates


def cell_name(bias: str, event: str) -> str:
    return f"bias_{bias}_event_{event}".replace(" ", "_")


def _area_under_roc(items: list[Item], metric: str, succeeds: Callable[[Item], bool]) -> Figure | None:
    """The chance that a success scores better than a failure: 0.5 for a score that tells nothing."""
    from scipy.stats import rankdata

    scores = np.array([item.scores[metric] for item in items]) * (-1 if metric == "surprisal" else 1)
    is_success = np.array(list(map(succeeds, items)), bool)
    if min(is_success.sum(), (~is_success).sum()) < MIN_OF_EACH:
        return None

    def area(picks: np.ndarray) -> float:
        hits, misses = is_success[picks].sum(), (~is_success[picks]).sum()
        ranks = rankdata(scores[picks])[is_success[picks]].sum()
        return (ranks - hits * (hits + 1) / 2) / (hits * misses) if hits and misses else 0.5

    return bootstrap(area, len(items), (0.0, 1.0))


def _row(method: str, side: str, metric: str, figure: Figure, **settings: str) -> dict[str, Any]:
    return {"method": method, "side": side, "metric": metric, "settings": json.dumps(settings), **figure._asdict()}
