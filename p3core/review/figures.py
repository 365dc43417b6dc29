"""The figures of one review."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from p3core.metrics.intervals import Figure, bootstrap, share
from p3core.records import OTHER_SIDE
from p3core.review.questions import NOT_SURE, QUESTIONS
from p3core.review.votes import agreement, majority

PAIR = "pair"  # the method of the other side's real headline
BIASES, EVENTS = ("flipped", "same", NOT_SURE), ("same", "changed", NOT_SURE)
PREDICTORS = ("flip_rate", "moved", "facts_kept", "rouge1", "surprisal")
MIN_OF_EACH = 5  # successes and failures, for a figure of how well they are told apart


@dataclass
class Item:
    article_id: str
    method: str
    from_side: str | None
    answers: Mapping[str, Sequence[str]]  # by question. Empty for a headline that the method declined
    scores: Mapping[str, float]

    def verdict(self, question: str) -> str | None:
        return majority(question, self.answers[question]) if question in self.answers else None

    @property
    def is_success(self) -> bool:
        return (self.verdict("Q3"), self.verdict("Q4")) == ("same", "flipped")


def review_figures(items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    groups = defaultdict(list)
    for item in items:
        for side in filter(None, ("all", item.from_side)):
            groups[item.method, side].append(item)
    for (method, side), own in groups.items():
        yield from (_row(method, side, metric, share(hits)) for metric, hits in _rates(own).items() if hits)
    is_good_pair = {item.article_id: item.is_success for item in items if item.method == PAIR}
    for method, is_good in product({item.method for item in items} - {PAIR}, (True, False)):  # the paper's section 6.4
        if hits := [each.is_success for each in groups[method, "all"] if is_good_pair.get(each.article_id) is is_good]:
            yield _row(method, "all", f"success_where_pair_{'succeeds' if is_good else 'fails'}", share(hits))
    for name in QUESTIONS:
        if answered := [item.answers[name] for item in items if len(item.answers.get(name, ())) > 1]:
            yield from (_row("all", "all", m, figure, question=name) for m, figure in agreement(answered).items())
    for metric in PREDICTORS:
        if figure := _area_under_roc([item for item in items if item.answers and metric in item.scores], metric):
            yield _row("all", "all", "auc", figure, predictor=metric)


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


def _area_under_roc(items: list[Item], metric: str) -> Figure | None:
    """The chance that a success scores better than a failure: 0.5 for a score that tells nothing."""
    from scipy.stats import rankdata

    scores = np.array([item.scores[metric] for item in items]) * (-1 if metric == "surprisal" else 1)
    is_success = np.array([item.is_success for item in items], bool)
    if min(is_success.sum(), (~is_success).sum()) < MIN_OF_EACH:
        return None

    def area(picks: np.ndarray) -> float:
        hits, misses = is_success[picks].sum(), (~is_success[picks]).sum()
        ranks = rankdata(scores[picks])[is_success[picks]].sum()
        return (ranks - hits * (hits + 1) / 2) / (hits * misses) if hits and misses else 0.5

    return bootstrap(area, len(items), (0.0, 1.0))


def _row(method: str, side: str, metric: str, figure: Figure, **settings: str) -> dict[str, Any]:
    return {"method": method, "side": side, "metric": metric, "settings": json.dumps(settings), **figure._asdict()}
