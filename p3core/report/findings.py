"""The sentence that gives each chart's conclusion, and claims no more than its intervals allow."""

import math
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from p3core.metrics.figures import SHIFTS
from p3core.report.charts import Rows

MIN_TO_RANK = 30  # articles
CLEAR_MOVE = 3.5  # standard errors, which chance gives one of 100 outlets less than one time in 20


def suc(rows: Rows) -> str:
    """The best of p3's own methods beside the best baseline that was judged on the same articles."""
    best = _best(rows)
    found = f"“{best['name']}” kept the stance in {best['value']:.0%} of {best['n']:,} summaries"
    rivals = [row for row in rows if row["is_baseline"] and row["sample_id"] == best["sample_id"] and row is not best]
    if not rivals:
        return f"{found}. No baseline was judged on the same articles."
    rival = _best(rivals)
    if best["n"] < MIN_TO_RANK:
        verdict = "These are too few articles to rank the methods"
    else:
        verdict = "The difference is clear" if _are_apart(best, rival) else "The difference may be chance"
    return f"{found}, and the baseline “{rival['name']}” in {rival['value']:.0%}. {verdict}."


def shifts(rows: Rows) -> str:
    best = _best(rows)
    left, right = (sum(best[name] for steps, name in SHIFTS.items() if steps * sign > 0) for sign in (-1, 1))
    found = f"Of {best['n']:,} summaries by “{best['name']}”, {left:.0%} moved left and {right:.0%} moved right"
    if best["n"] < MIN_TO_RANK:
        return f"{found}. These are too few to show a direction."
    is_clear = (left - right) ** 2 * best["n"] > 1.96**2 * (left + right)  # McNemar's test
    if not is_clear:
        return f"{found}, so they drift in no clear direction."
    return f"{found}, so they drift to the {'left' if left > right else 'right'}."


def words(rows: Rows) -> str:
    left, right = min(rows, key=lambda row: row["value"]), max(rows, key=lambda row: row["value"])
    return " ".join(
        f"The {side} uses “{row['name']}” {times:,.1f} times as much as the {other} does."
        for side, other, row, times in (
            ("left", "right", left, 1 / left["value"]),
            ("right", "left", right, right["value"]),
        )
        if times > 1
    )


def topics(rows: Rows) -> str:
    """For each side, the topic in which its share is furthest ahead."""
    pairs = [sorted(own, key=itemgetter("value")) for own in _split(rows, "name").values() if _are_apart(*own)]
    pairs.sort(key=lambda pair: pair[1]["value"] - pair[0]["value"])
    widest = {more["side"]: (less, more) for less, more in pairs}
    found = [
        f"The {side} gives more of its articles to {more['name']}: "
        f"{more['value']:.1%}, against the other side's {less['value']:.1%}."
        for side, (less, more) in sorted(widest.items())
    ]
    return " ".join(found) or "No topic has a clearly larger share on one side."


def outlets(rows: Rows) -> str:
    """Each side's mean, and the outlet whose later periods differ most clearly from its earlier ones."""
    leans = ", ".join(f"{_mean(own):+.2f} for the {side}" for side, own in _split(rows, "side").items())
    halves = [(own[: len(own) // 2], own[len(own) // 2 :]) for own in _split(rows, "name").values() if len(own) > 1]
    if not halves:
        return f"These outlets' articles lean {leans}. It takes more time to tell whether any has moved."
    before, after = max(halves, key=_clearness)
    turn = after[0]["period"].strftime("%Y" if after[0]["unit"] == "year" else "%B %Y")
    verdict = "is more than chance" if _clearness((before, after)) > CLEAR_MOVE else "may be chance"
    return (
        f"These outlets' articles lean {leans}. The clearest move is {after[0]['name']}'s, "
        f"from {_mean(before):+.2f} before {turn} to {_mean(after):+.2f} since, which {verdict}."
    )


def fetches(rows: Rows) -> str:
    low, high = min(rows, key=lambda row: row["value"]), max(rows, key=lambda row: row["value"])
    if _are_apart(low, high):
        return (
            f"Only {low['value']:.0%} of {low['name']} outlets' pages gave a full text, "
            f"against {high['value']:.0%} of {high['name']} outlets'."
        )
    found = f"Of {_n(rows):,} pages, {_mean(rows):.0%} gave a full text"
    return f"{found}, and no side fared clearly worse than another." if len(rows) > 1 else f"{found}."


def _split(rows: Rows, column: str) -> dict[str, Rows]:
    return {value: list(own) for value, own in groupby(rows, itemgetter(column))}


def _n(rows: Rows) -> int:
    return sum(row["n"] for row in rows)


def _mean(rows: Rows) -> float:
    return sum(row["value"] * row["n"] for row in rows) / _n(rows)


def _clearness(halves: tuple[Rows, Rows]) -> float:
    """The difference in standard errors, or less: a lean lies between -1 and 1, so its variance is at most 1."""
    before, after = halves
    return abs(_mean(after) - _mean(before)) / math.sqrt(1 / _n(before) + 1 / _n(after))


def _best(rows: Rows) -> Mapping[str, Any]:
    return max(rows, key=lambda row: (not row["is_baseline"], row["value"]))


def _are_apart(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return one["ci_high"] < other["ci_low"] or other["ci_high"] < one["ci_low"]
