"""What the charts of the report and of a brief have in common."""

import datetime as dt
import math
from collections.abc import Collection, Sequence
from typing import Any

from dateutil.rrule import DAILY, MONTHLY, WEEKLY, YEARLY, rrule
from matplotlib.axes import Axes
from matplotlib.dates import date2num

SIDE_COLOURS = {"left": "#3b82d6", "center": "#9a77c9", "right": "#dd5b4c", "unrated": "#8b919a"}
STYLE: Any = {
    **{"svg.fonttype": "none", "text.parse_math": False, "legend.frameon": False},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True},
}
_STEPS: dict[str, tuple[Any, int, str]] = {  # the frequency, interval and label of each unit
    "day": (DAILY, 1, "%d %b\n%Y"),
    "week": (WEEKLY, 1, "%d %b\n%Y"),
    "month": (MONTHLY, 1, "%b\n%Y"),
    "quarter": (MONTHLY, 3, "%b\n%Y"),
    "year": (YEARLY, 1, "%Y"),
}


def name_rows(axes: Axes, names: Sequence[str], size: int = 10) -> None:
    axes.set_yticks(range(len(names)), names, size=size)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x")


def time_axis(axes: Axes, known: Collection[dt.date], unit: str, max_ticks: int) -> dict[dt.date, float]:
    """The place of every period from the first known one to the last, so that a line can break at those it lacks."""
    step, interval, label = _STEPS[unit]
    periods = [start.date() for start in rrule(step, min(known), interval, until=max(known))]
    ticks = periods[:: math.ceil(len(periods) / max_ticks)]
    axes.set_xticks(date2num(ticks), [tick.strftime(label) for tick in ticks])
    axes.grid(axis="y")
    return dict(zip(periods, date2num(periods), strict=True))
