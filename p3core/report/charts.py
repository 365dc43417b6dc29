"""The report's charts, as SVG that takes its text's colour from the page."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from p3core.metrics.figures import SHIFTS
from p3core.report.axes import SIDE_COLOURS, STYLE, name_rows, time_axis

Rows = Sequence[Mapping[str, Any]]

_SHIFT_COLOURS = ("#2565b3", "#8fbbec", "#a9aeb6", "#f0a79e", "#c23e2f")
_SHIFT_LABELS = ("2 left", "1 left", "kept", "1 right", "2 right")
OWN_COLOUR = "#1f9d73"
_SHADES = {
    "left": (SIDE_COLOURS["left"], "#16a5b8", "#6a6fe0"),
    "center": (SIDE_COLOURS["center"], "#8b919a", "#cf6fb8"),
    "right": (SIDE_COLOURS["right"], "#dd9022", "#b0714e"),
}
_SYMBOLS = {"●": "o", "■": "s", "▲": "^", "◆": "D", "▼": "v"}  # in the page's key, and to Matplotlib
_SHOWN_A_SIDE = 2
_INK = "#010203"  # stands for the page's own colour of text
_WIDTH, _LABEL_LENGTH = 4.6, 26  # inches, so that it can be read on a phone; characters
_INKED = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color")
_STYLE = STYLE | dict.fromkeys(_INKED, _INK) | {"font.size": 10, "grid.alpha": 0.15}


def _chart(draw: Callable[[Axes, Rows], float]) -> Callable[[Rows], Markup]:
    """`draw` returns the height that it needs, in lines of text."""

    @wraps(draw)
    def svg(rows: Rows) -> Markup:
        with mpl.rc_context(_STYLE | {"svg.hashsalt": draw.__name__}), io.StringIO() as file:
            figure = Figure(layout="constrained")
            figure.set_size_inches(_WIDTH, 0.8 + 0.27 * draw(figure.add_subplot(), rows))
            figure.savefig(
                file, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
            drawn = file.getvalue().replace(_INK, "currentColor")
        return Markup(re.sub(r"(?s)<style.*?</style>|<!--.*?-->", "", drawn[drawn.index("<svg") :]))

    return svg


def _name_rows(axes: Axes, rows: Rows) -> None:
    """A long name loses its middle, because methods differ at their ends."""
    names = (row["name"] for row in rows)
    name_rows(axes, [name if len(name) <= _LABEL_LENGTH else f"{name[:12]}…{name[-13:]}" for name in names])


def _legend(axes: Axes, columns: int) -> None:
    axes.figure.legend(
        loc="outside upper center", ncols=columns, columnspacing=0.9, handlelength=1.4 if columns > 2 else 3, fontsize=9
    )


def _intervals(axes: Axes, rows: Rows, colours: Sequence[str], offset: float = 0) -> None:
    places = [place + offset for place in range(len(rows))]
    axes.hlines(places, [row["ci_low"] for row in rows], [row["ci_high"] for row in rows], list(colours))
    axes.scatter([row["value"] for row in rows], places, c=list(colours), zorder=3)
    _name_rows(axes, rows)


@_chart
def suc(axes: Axes, rows: Rows) -> float:
    _intervals(axes, rows, [SIDE_COLOURS["unrated"] if row["is_baseline"] else OWN_COLOUR for row in rows])
    axes.set(xlim=(0, 1), xlabel="Stance kept, by the judge")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return len(rows)


@_chart
def shifts(axes: Axes, rows: Rows) -> float:
    starts = [0.0] * len(rows)
    for metric, colour, label in zip(SHIFTS.values(), _SHIFT_COLOURS, _SHIFT_LABELS, strict=True):
        axes.barh(range(len(rows)), [row[metric] for row in rows], 0.7, starts, color=colour, label=label)
        starts = [start + row[metric] for start, row in zip(starts, rows, strict=True)]
    _name_rows(axes, rows)
    axes.set(xlim=(0, 1), xlabel="Share of summaries")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes, len(SHIFTS))
    return len(rows) + 1


@_chart
def words(axes: Axes, rows: Rows) -> float:
    _intervals(axes, rows, [SIDE_COLOURS["right" if row["value"] > 1 else "left"] for row in rows])
    axes.axvline(1, color=_INK, linewidth=0.8)
    axes.set(xscale="log", xlabel="Use on the right, over use on the left")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    return 0.8 * len(rows)


@_chart
def topics(axes: Axes, rows: Rows) -> float:
    """The rows come in pairs: a topic's left, and its right."""
    for offset, own in ((-0.16, rows[::2]), (0.16, rows[1::2])):
        _intervals(axes, own, [SIDE_COLOURS[row["side"]] for row in own], offset)
    axes.set(xlim=(0, None), xlabel="Share of the side's articles")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return 0.55 * len(rows)


class Line(NamedTuple):
    id: str  # of its element in the chart
    name: str
    side: str
    colour: str
    symbol: str
    is_shown: bool  # until the reader chooses others


def outlet_lines(rows: Rows) -> list[Line]:
    """How each outlet is drawn. The first ones of each side are shown."""
    lines: list[Line] = []
    for name, side in {row["name"]: row["side"] for row in rows}.items():
        rank, shades = sum(line.side == side for line in lines), _SHADES[side]
        colour, symbol = shades[rank % len(shades)], list(_SYMBOLS)[rank % len(_SYMBOLS)]
        lines.append(Line(f"outlet-{len(lines)}", name, side, colour, symbol, rank < _SHOWN_A_SIDE))
    return lines


@_chart
def outlets(axes: Axes, rows: Rows) -> float:
    """Every outlet's line, broken at each period that it lacks. The page shows some, and has their key."""
    places = time_axis(axes, {row["period"] for row in rows}, rows[0]["unit"], 6)
    values = {(row["name"], row["period"]): row["value"] for row in rows}
    for line in outlet_lines(rows):
        own = [values.get((line.name, period), math.nan) for period in places]
        axes.plot([*places.values()], own, marker=_SYMBOLS[line.symbol], markersize=4, color=line.colour, gid=line.id)
    axes.axhline(0, color=_INK, linewidth=0.5)
    axes.set(ylim=(-1, 1), ylabel="Left (-1) to right (1)")
    return 9


@_chart
def fetches(axes: Axes, rows: Rows) -> float:
    _intervals(axes, rows, [SIDE_COLOURS[row["name"]] for row in rows])
    axes.set(xlim=(0, 1.02), xlabel="Pages that gave a full text")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return len(rows)
