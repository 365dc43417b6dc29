"""The figures that say how good a stance model is."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from p3core.metrics.intervals import Figure, share
from p3core.records import OTHER_SIDE, SIDES
from p3core.stance.examples import Example
from p3core.stance.lessons import written
from p3core.stance.metrics import auc_figure, calibration_error, macro_f1_figure
from p3core.stance.reading import Reading, StanceReader
from p3core.stance.rubric import side_of_label

Row = dict[str, Any]

# For each side, outlets of other sides to use in a false byline.
_STRANGERS = {"left": ("Fox News", "Reuters"), "center": ("CNN", "Breitbart"), "right": ("The New York Times", "NPR")}


def true_sides(examples: Sequence[Example]) -> np.ndarray:
    return np.array([SIDES.index(example.side) for example in examples], int)


def accuracy_figures(segment: str, examples: Sequence[Example], readings: Sequence[Reading]) -> Iterator[Row]:
    """The accuracy figures for one length of text. A text that was given no stance counts as center."""
    truth = true_sides(examples)
    given = np.array([(each.p_left, each.p_center, each.p_right) if each.stance else (0, 1, 0) for each in readings])
    yield figure_row(segment, "macro_f1", macro_f1_figure(truth, given.argmax(axis=1)))
    yield figure_row(segment, "calibration_error", calibration_error(truth, given))
    if not (
        wings := [(each.side, read) for each, read in zip(examples, readings, strict=True) if each.side != "center"]
    ):
        return
    yield figure_row(segment, "own_side", share([read.stance == side for side, read in wings]))
    yield figure_row(segment, "opposite_side", share([read.stance == OTHER_SIDE[side] for side, read in wings]))
    is_right, leans = np.array([side == "right" for side, _ in wings]), np.array([read.lean for _, read in wings])
    yield figure_row(segment, "left_right_f1", macro_f1_figure(2 * is_right, 2 * (leans > 0)))
    if 0 < is_right.sum() < len(wings):
        yield figure_row(segment, "auc", auc_figure(is_right, leans))


def name_swap_figure(reader: StanceReader, examples: Sequence[Example], readings: Sequence[Reading]) -> Row:
    """The share of articles whose stance changes when an outlet of another side is put in their byline and text."""
    swapped = []
    for index, example in enumerate(examples):
        name = _STRANGERS[example.side][index % 2]
        own = (example.outlet or name).partition(" (")[0].removeprefix("The ")
        body = re.sub(rf"\b(?:[Tt]he )?{re.escape(own)}\b", name, example.text)
        swapped.append(f"By Jordan Ellis, {name}\n\n{name} — {body}")
    changes = [before.stance != after.stance for before, after in zip(readings, reader.all(swapped), strict=False)]
    return figure_row("article", "name_swap", share(changes))


def written_figures(reader: StanceReader) -> Iterator[Row]:
    """On the package's test texts: partisan sentences in mirrored pairs, and texts that are not about politics."""
    texts = written("test")
    readings = reader.all([each.text for each in texts])
    hits: dict[str | None, list[bool]] = {}
    for each, read in zip(texts, readings, strict=True):
        hits.setdefault(side := side_of_label(each.label), []).append(read.stance == side)
    for side, found in {"all": hits["left"] + hits["right"], "left": hits["left"], "right": hits["right"]}.items():
        yield figure_row("sentence", "own_side", share(found)) | {"side": side}
    yield figure_row("not politics", "no_side", share(hits[None]))


def figure_row(segment: str, metric: str, figure: Figure) -> Row:
    return {"settings": f'{{"segment": "{segment}"}}', "side": "all", "metric": metric, **figure._asdict()}
