"""A brief's charts. Each has its title and its source in it, so that it can stand alone on a slide."""

import io
import math
import warnings
from collections.abc import Callable
from textwrap import fill

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from p3core.brief.content import Brief, Row
from p3core.records import SIDES
from p3core.report.axes import SIDE_COLOURS, STYLE, name_rows, time_axis
from p3core.text.display import counted, percent, shortened

PHRASES_A_SIDE, PEOPLE = 10, 12
_WIDTH, _DPI = 7.2, 200  # inches
_MARKERS = {"left": "o", "center": "D", "right": "s"}
_STYLE = STYLE | {"font.size": 11, "svg.hashsalt": "brief", "grid.alpha": 0.3}


def charts(brief: Brief, form: str) -> dict[str, bytes]:
    """By name, those for which the brief has rows."""
    drawn = {
        coverage: (len(brief.coverage), 0.5, "share of each side's own articles"),
        timeline: (bool(brief.points), 2.9, f"share of each side's articles, by {brief.facts['unit']}"),
        framing: (len(brief.framing), 0.42, "the events framed most differently"),
        phrases: (len(_strongest_phrases(brief)), 0.23, "each side's phrases"),
        people: (len(brief.people[:PEOPLE]), 0.34, "the people named most"),
    }
    return {
        draw.__name__: _image(brief, draw, 1.5 + rows * inches, title, form)
        for draw, (rows, inches, title) in drawn.items()
        if rows
    }


def _image(brief: Brief, draw: Callable[[Axes, Brief], None], height: float, title: str, form: str) -> bytes:
    with mpl.rc_context(_STYLE), warnings.catch_warnings(), io.BytesIO() as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((_WIDTH, height), layout="constrained")
        draw(figure.add_subplot(), brief)
        figure.suptitle(fill(f"{shortened(brief.title, 40)}: {title}", 64), x=0.015, ha="left", weight="bold", size=12)
        source = f"{counted(brief.facts['n'], 'article')} from {counted(brief.facts['n_outlets'], 'outlet')}"
        figure.supxlabel(f"{source}, {brief.period}. Made with p3.", x=0.015, ha="left", size=8.5, color="#59606b")
        figure.savefig(file, format=form, dpi=_DPI, metadata={"Date": None} if form == "svg" else None)
        return file.getvalue()


def coverage(axes: Axes, brief: Brief) -> None:
    rows = brief.coverage
    shares, lows, highs = (np.array([row[name] for row in rows]) for name in ("share", "ci_low", "ci_high"))
    colours, errors = [SIDE_COLOURS[row["side"]] for row in rows], np.abs([shares - lows, highs - shares])
    axes.barh(range(len(rows)), shares, 0.6, xerr=errors, color=colours, capsize=4)
    for place, row in enumerate(rows):
        label = f"{percent(row['share'])} ({row['n']:,} of {row['n_output']:,})"
        axes.annotate(label, (row["ci_high"], place), (8, 0), textcoords="offset points", va="center")
    name_rows(axes, [row["side"].title() for row in rows], size=11)
    axes.set(xlim=(0, 1.55 * highs.max()), xlabel="Share of the side's articles, with its 95% interval")
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, axes.get_xlim()[1])])
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def timeline(axes: Axes, brief: Brief) -> None:
    """A line is broken where its side was not collected."""
    rows = {(row["side"], row["period"]): row for row in brief.points}
    places = time_axis(axes, {period for _, period in rows}, brief.facts["unit"], 8)
    for side in (side for side in SIDES if any(own == side for own, _ in rows)):
        shares, lows, highs = (
            [rows.get((side, period), {}).get(name, math.nan) for period in places]
            for name in ("share", "ci_low", "ci_high")
        )
        colour, is_center = SIDE_COLOURS[side], side == "center"
        line = {"marker": _MARKERS[side], "markersize": 4, "linestyle": ":" if is_center else "-"}
        axes.plot([*places.values()], shares, color=colour, label=side.title(), **line)  # type: ignore[arg-type]
        if not is_center:
            axes.fill_between([*places.values()], lows, highs, color=colour, alpha=0.15, linewidth=0)
    axes.set(ylim=(0, None), xlabel="Bands are 95% intervals")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)


def framing(axes: Axes, brief: Brief) -> None:
    slants = {side: [row[f"{side}_slant"] for row in brief.framing] for side in ("left", "right")}
    axes.hlines(range(len(brief.framing)), slants["left"], slants["right"], "#8b919a")
    for side, own in slants.items():
        style = {"color": SIDE_COLOURS[side], "marker": _MARKERS[side], "label": f"{side.title()} outlets"}
        axes.scatter(own, range(len(own)), zorder=3, **style)  # type: ignore[arg-type]
    name_rows(axes, [fill(shortened(row["event_title"] or "Untitled", 72), 40) for row in brief.framing], size=9)
    axes.set(xlim=(-3.1, 3.1), xlabel="Slant of the text, left (-3) to right (3)")
    _legend(axes)


def phrases(axes: Axes, brief: Brief) -> None:
    rows = _strongest_phrases(brief)
    for side in dict.fromkeys(row["side"] for row in rows):
        places, scores = zip(*((place, row["z"]) for place, row in enumerate(rows) if row["side"] == side), strict=True)
        axes.barh(places, scores, 0.7, color=SIDE_COLOURS[side], label=f"More on the {side}")
    name_rows(axes, [shortened(row["term"], 34) for row in rows])
    axes.set(xlabel="Weighted log-odds, in standard errors")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):g}"))
    _legend(axes)


def people(axes: Axes, brief: Brief) -> None:
    rows = brief.people[:PEOPLE]
    for side, offset in (("left", -0.19), ("right", 0.19)):
        shares = [row[f"{side}_share"] for row in rows]
        axes.barh(np.arange(len(rows)) + offset, shares, 0.38, color=SIDE_COLOURS[side], label=side.title())
    name_rows(axes, [shortened(row["term"], 34) for row in rows])
    axes.set(xlabel="Share of the side's articles on the subject that name them")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)


def _strongest_phrases(brief: Brief) -> list[Row]:
    left, right = ([row for row in brief.phrases if row["side"] == side][:PHRASES_A_SIDE] for side in ("left", "right"))
    return left + right[::-1]


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, fontsize=10)
