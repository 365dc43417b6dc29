"""The figures that say how good a stance model is."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from p3core.metrics.intervals import Figure, share
from p3core.metrics.stance import calibration_error, macro_f1_figure
from p3core.records import SIDES
from p3core.stance.examples import Example, segments
from p3core.stance.model import Probabilities, StanceModel

MAX_SWAPPED = 1000
# A masthead of another side than the article's.
_STRANGERS = {"left": ("Fox News", "Reuters"), "center": ("CNN", "Breitbart"), "right": ("The New York Times", "NPR")}


def true_sides(examples: Sequence[Example]) -> np.ndarray:
    return np.array([SIDES.index(example.side) for example in examples], int)


def readings(model: StanceModel, examples: Sequence[Example]) -> dict[str, Probabilities]:
    return {name: model.probabilities([each.text for each in found]) for name, found in segments(examples).items()}


def accuracy_figures(examples: Sequence[Example], read: dict[str, Probabilities]) -> Iterator[dict[str, Any]]:
    """`read` has the probabilities for each segment of the examples, or for some."""
    for segment, found in segments(examples).items():
        if found and segment in read:
            truth, given = true_sides(found), read[segment]
            yield _row(segment, "macro_f1", macro_f1_figure(truth, given.argmax(axis=1)))
            yield _row(segment, "calibration_error", calibration_error(truth, given))
            if (is_wing := truth != SIDES.index("center")).any():
                wings = 2 * (given[is_wing, 2] > given[is_wing, 0])
                yield _row(segment, "left_right_f1", macro_f1_figure(truth[is_wing], wings))


def name_swap_figure(model: StanceModel, examples: Sequence[Example], read: Probabilities) -> dict[str, Any]:
    """The share of articles whose stance changes under another side's byline, with its name for the outlet's own."""
    swapped = []
    for index, example in enumerate(examples[:MAX_SWAPPED]):
        name = _STRANGERS[example.side][index % 2]
        own = (example.outlet or name).partition(" (")[0].removeprefix("The ")
        body = re.sub(rf"\b(?:[Tt]he )?{re.escape(own)}\b", name, example.text)
        swapped.append(f"By Jordan Ellis, {name}\n\n{name} — {body}")
    before, after = read[:MAX_SWAPPED].argmax(axis=1), model.probabilities(swapped).argmax(axis=1)
    return _row("article", "name_swap", share((before != after).tolist()))


def _row(segment: str, metric: str, figure: Figure) -> dict[str, Any]:
    return {"settings": f'{{"segment": "{segment}"}}', "side": "all", "metric": metric, **figure._asdict()}
