"""From the scores of single outputs to each method's figures, overall and by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from p3core.metrics.intervals import mean, share

RATES = {"suc", "flip_rate", "moved", "coverage"}
BOUNDS = {"dist": (0.0, 2.0), "suc_gain": (-1.0, 1.0)}  # the others are ROUGE
GAIN_OVER = "plain"
_NAMES = ("method", "model_id", "settings", "metric", "scorer", "scorer_model_id")


def figures(scores: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each score has the keys of _NAMES, `article_id`, `side` and `value`."""
    scores = list(scores)
    groups = defaultdict(list)
    for score in (*scores, *_gains(scores)):
        for side in filter(None, ("all", score["side"])):
            groups[side, *(score[name] for name in _NAMES)].append(score["value"])
    for key, values in groups.items():
        row = dict(zip(("side", *_NAMES), key, strict=True))
        figure = share(values) if row["metric"] in RATES else mean(values, BOUNDS.get(row["metric"], (0.0, 100.0)))
        yield row | figure._asdict()


def _gains(scores: list[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """SUC less the plain model's on the same article. Pairing gives a far narrower interval than two separate ones."""
    kept = [score for score in scores if score["metric"] == "suc"]
    plain = {(s["article_id"], s["scorer"]): s["value"] for s in kept if s["method"] == GAIN_OVER}
    for score in kept:
        if score["method"] != GAIN_OVER and (key := (score["article_id"], score["scorer"])) in plain:
            yield {**score, "metric": "suc_gain", "value": score["value"] - plain[key]}
