"""From the scores of single outputs to each method's figures, overall and by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from p3core.metrics.intervals import mean, share

Score = Mapping[str, Any]  # the keys of _NAMES, `article_id`, `side` and `value`

SHIFTS = {-2: "shift_left_2", -1: "shift_left_1", 0: "shift_none", 1: "shift_right_1", 2: "shift_right_2"}
RATES = {"suc", "agreement", "fallback", "flip_rate", "moved", "coverage", "facts_kept", "copied", *SHIFTS.values()}
# The values that a metric can take, or in practice does. Too few scores get all of that as their interval.
BOUNDS = dict.fromkeys(("dist_halved", "faithfulness", "changed", "good_chance"), (0.0, 1.0)) | {
    "dist": (0.0, 2.0),
    "surprisal": (0.0, 20.0),
}
OVER = "_over:"  # in the name of a gain over another method than the baseline, before that method
_WIDE = (0.0, 100.0)
_PAIRED = {"suc", "dist", "rouge1", "rouge2", "rougeL", "rouge_avg", "density", "faithfulness", "surprisal", "seconds"}
_NAMES = ("method", "model_id", "settings", "metric", "scorer", "scorer_model_id")


def figures(
    scores: Iterable[Score], baseline: Iterable[Score] = (), versus: Iterable[str] = ()
) -> Iterator[dict[str, Any]]:
    """With the `baseline` method's scores, each METRIC_gain is the difference from it on the same articles.

    METRIC_gain_over:METHOD is the same for each method of `versus`.
    """
    scores = [each for score in scores for each in _reported(score)]
    gains = list(_gains(scores, baseline, ""))
    for name in versus:
        gains += _gains(scores, (score for score in scores if score["method"] == name), OVER + name)
    groups = defaultdict(list)
    for score in (*scores, *gains):
        for side in filter(None, ("all", score["side"])):
            groups[side, *(score[name] for name in _NAMES)].append(score["value"])
    for key, values in groups.items():
        row = dict(zip(("side", *_NAMES), key, strict=True))
        metric = row["metric"].partition("_gain")[0]
        low, high = (0.0, 1.0) if metric in RATES else BOUNDS.get(metric, _WIDE)
        bounds = (min(low if metric == row["metric"] else -high, *values), max(high, *values))
        yield row | (share(values) if row["metric"] in RATES else mean(values, bounds))._asdict()


def _reported(score: Score) -> Iterator[Score]:
    if score["metric"] == "shift":
        yield from ({**score, "metric": name, "value": float(score["value"] == to)} for to, name in SHIFTS.items())
    elif score["metric"] != "p_article_stance":
        yield score
    if score["metric"] == "dist":
        yield {**score, "metric": "dist_halved", "value": score["value"] / 2}


def _gains(scores: list[Score], baseline: Iterable[Score], suffix: str) -> Iterator[Score]:
    """Pairing gives a far narrower interval than two separate ones."""
    paired = {(s["article_id"], s["metric"], s["scorer"]): s for s in baseline if s["metric"] in _PAIRED}
    for score in scores:
        other = paired.get((score["article_id"], score["metric"], score["scorer"]))
        if other and other["method"] != score["method"]:
            yield {**score, "metric": f"{score['metric']}_gain{suffix}", "value": score["value"] - other["value"]}
