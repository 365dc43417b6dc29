"""How likely a summary is to pass a review: a weighted sum of its traits, with weights fitted to blind reviews."""

import json
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from p3core.summarize.lexicon import Floats

if TYPE_CHECKING:
    from p3core.summarize.chooser import Reading

FILE = "merit.json"
STEPS = ("is_clear", "is_prose", "belongs", "no_dangling", "no_furniture", "no_stray")  # log-probabilities
# The weights that proposed the reviewed summaries. Those rarely had the faults that these weights punish, so the
# reviews alone would make light of them. The fit therefore stays near these, and near zero for the other traits.
PRIOR = {
    **dict(zip((f"first_{name}" for name in STEPS), (0.4, 1.0, 0.4, 2.0, 2.0, 1.0), strict=True)),
    **dict(zip((f"later_{name}" for name in STEPS), (0.2, 1.0, 0.4, 1.7, 2.0, 1.0), strict=True)),
    **{"has_best": 1.0, "has_main": 0.5, "opens_with_main": 0.3, "headline": 0.6, "key_words": 0.4},
    **{"neighbours": 0.1, "goes_back": -0.2, "ends_on_a_question": -0.5, "short_sentences": -0.1},
    **{"quoted_sentences": -0.5, "sentences": 0.7},
}
DECAY, DECAY_APART = 40.0, 30.0  # toward those, and of the gap between the weights for reports and for columns


class Reviewed(NamedTuple):
    traits: dict[str, float]
    p_opinion: float  # that its article is a column
    is_good: bool


def traits(reading: "Reading", chosen: Sequence[int], among: Sequence[int], steps: Floats) -> dict[str, Floats]:
    """Of each summary that is `chosen` and then one of `among`. `steps` is [summaries, sentences, STEPS]."""
    article, rows = reading.article, np.array([[*chosen, index] for index in among])
    gaps, count = np.diff(rows), rows.shape[1]
    asks, is_short = np.array([part.endswith(("?", ":")) for part in article.parts]), article.lengths < 10
    by_headline, by_text = (subject.covered(chosen, among) for subject in article.subjects)
    found = {
        **{f"first_{name}": steps[:, 0, at] for at, name in enumerate(STEPS)},
        **{f"later_{name}": steps[:, 1:, at].sum(1) for at, name in enumerate(STEPS)},
        "has_best": np.log(reading.p_best[rows].sum(1) + 0.02),
        "has_main": np.log(1.02 - (1 - reading.p_main[rows]).prod(1)),
        "mains": reading.p_main[rows].sum(1),
        "opens_with_main": reading.p_main[rows[:, 0]],
        "headline": 3 * by_headline,
        "key_words": 3 * by_text,
        "view": reading.p_view[rows].max(1),
        "views": reading.p_view[rows].mean(1),
        "opens_the_article": rows[:, 0] == 0,
        "from_the_opening": (rows < 5).mean(1),
        "reaches_the_end": rows.max(1) >= 0.8 * len(article.parts),
        "neighbours": (gaps == 1).sum(1),
        "goes_back": (gaps < 0).sum(1),
        "ends_on_a_question": asks[rows[:, -1]],
        "short_sentences": is_short[rows].sum(1),
        "quoted_sentences": article.is_quoted[rows].sum(1),
        "sentences": count,
        "length": 2 * np.log(article.lengths[rows].sum(1) / 90),
    }
    return {name: np.broadcast_to(values, len(rows)).astype(np.float32) for name, values in found.items()}


def fit(articles: Sequence[Sequence[Reviewed]], folder: Path) -> None:
    """Weights by which, of two summaries of one article, the good one comes first.

    Reviews favour length. So it is fitted, which keeps it out of the other weights, and then given no weight.
    """
    from scipy.optimize import minimize

    names = list(next(own for own in articles if own)[0].traits)
    gaps = np.array(
        [
            np.outer([good.traits[name] - bad.traits[name] for name in names], [1 - good.p_opinion, good.p_opinion])
            for own in articles
            for good, bad in permutations(own, 2)
            if good.is_good and not bad.is_good
        ]
    )

    prior = np.array([[PRIOR.get(name, 0.0)] for name in names])

    def loss(flat: Floats) -> float:
        weights = flat.reshape(-1, 2)
        penalty = DECAY * np.square(weights - prior).sum() + DECAY_APART * np.square(np.diff(weights)).sum()
        return float(np.logaddexp(0, -gaps.reshape(len(gaps), -1) @ flat).sum() + penalty)

    bounds = [(0 if name.endswith(STEPS) else None, None) for name in names for _ in range(2)]
    found = dict(zip(names, minimize(loss, np.zeros(len(bounds)), bounds=bounds).x.reshape(-1, 2), strict=True))
    rounded = {name: (own * (name != "length")).round(3).tolist() for name, own in found.items()}
    (folder / FILE).write_text(json.dumps(rounded) + "\n")
