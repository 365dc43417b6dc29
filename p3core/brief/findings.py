"""Each part of a brief in a sentence, which says so where the articles cannot tell."""

from p3core.brief.content import WEAK_P, Brief, Row
from p3core.text.display import counted, day, percent

_NAMED = 3


def findings(brief: Brief) -> dict[str, str]:
    parts = (coverage, timeline, blindspots, framing, phrases, people)
    return {part.__name__: sentence for part in parts if (sentence := part(brief))}


def coverage(brief: Brief) -> str:
    if brief.missing_sides:
        return (
            f"No article of the {' or the '.join(brief.missing_sides)} was collected, so the sides cannot be compared."
        )
    less, more = sorted((row for row in brief.coverage if row["side"] != "center"), key=lambda row: row["share"])
    verdict = "The difference is more than chance" if more["ci_low"] > less["ci_high"] else "That is too close to call"
    return (
        f"The {more['side']} gave {brief.title} {percent(more['share'])} of its articles, "
        f"and the {less['side']} {percent(less['share'])}. {verdict}."
    )


def timeline(brief: Brief) -> str | None:
    """A peak is the period whose interval starts highest, so that a period with few articles is none."""
    peaks, is_topped = [], False
    for side in ("left", "right"):
        if own := [row for row in brief.points if row["side"] == side and row["n"]]:
            peak = max(own, key=lambda row: row["ci_low"])
            peaks.append(f"on the {side} {_period_name(peak, brief.facts['unit'])} ({percent(peak['share'])})")
            is_topped |= any(row["share"] > peak["share"] for row in own)
    caveat = " The chart's higher points rest on fewer articles." if is_topped else ""
    return f"Attention peaked {', and '.join(peaks)}.{caveat}" if peaks else None


def _period_name(row: Row, unit: str) -> str:
    start = row["period"]
    return {
        "day": f"on {day(start)}",
        "week": f"in the week of {day(start)}",
        "month": f"in {start:%B %Y}",
        "quarter": f"in Q{(start.month + 2) // 3} {start.year}",
        "year": f"in {start.year}",
    }[unit]


def blindspots(brief: Brief) -> str:
    tested = sum(row["n"] for row in brief.verdicts if not row["reason"])
    if not tested:
        reasons = [row["reason"] for row in brief.verdicts]
        why = "its articles are not grouped" if brief.facts["n_ungrouped"] else "no story has enough outlets"
        return f"There is no verdict on blindspots: {', or '.join(reasons) or why}."
    missed = [row["missed_by"] for row in brief.blindspots]
    of = f"{counted(tested, 'story', 'stories')} large enough to test"
    if not missed:
        return f"There is no blindspot among {of}."
    found = f"Of {of}, the left passed over {missed.count('left')} and the right {missed.count('right')}."
    n_weak = sum(row["p_value"] > WEAK_P for row in brief.blindspots)
    if n_weak == len(missed):
        return f"{found} That may be chance."
    return f"{found} Of those, {n_weak} may be chance." if n_weak else found


def framing(brief: Brief) -> str:
    if not brief.facts["n_read"]:
        return "Framing is not compared: no stance has been read yet, which `p3 run` does."
    if not brief.facts["n_framed"]:
        return "Framing is not compared: no event has both a left and a right article with a slant."
    of = f"Of {counted(brief.facts['n_framed'], 'event')} that both sides covered"
    if not brief.framing:
        return f"{of}, none was framed clearly differently."
    first = brief.framing[0]
    return f"{of}, the framing differed most on “{first['event_title'] or 'untitled'}” ({day(first['event_date'])})."


def phrases(brief: Brief) -> str:
    said = [
        f"the {side} says {_listed([f'“{term}”' for term in own])}"
        for side in ("left", "right")
        if (own := [row["term"] for row in brief.phrases if row["side"] == side][:_NAMED])
    ]
    if not said:
        return "No phrase sets a side apart: that takes several articles from several outlets of each side."
    return f"More than the other side, {'; '.join(said)}."


def people(brief: Brief) -> str | None:
    if not brief.people:
        return None
    sentence = f"The most named: {_listed([row['term'] for row in brief.people[:_NAMED]])}."
    for side in ("left", "right"):
        own = sorted((row for row in brief.people if row["side"] == side), key=lambda row: -abs(row["z"]))
        sentence += f" The {side} names {_listed([row['term'] for row in own[:_NAMED]])} more often." if own else ""
    return sentence


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
