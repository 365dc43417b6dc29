"""Each method's best and worst summaries, beside the baseline's."""

from collections import defaultdict

from p3core.stance.model import StanceModel, stances
from warehouse.store import Row

CASES = 3  # of each kind
_OPENING_WORDS = 80


def cases(scores: list[Row], baseline: list[Row], judge: StanceModel) -> list[Row]:
    """They are ranked by the judge's probability that a summary has its article's stance, minus the baseline's."""

    def held(rows: list[Row]) -> list[Row]:
        return [row for row in rows if (row["metric"], row["scorer"]) == ("p_article_stance", "judge")]

    beside, by_method, found = {row["article_id"]: row for row in held(baseline)}, defaultdict(list), []
    for row in held(scores):
        other = beside.get(row["article_id"])
        other = other if other and other["method"] != row["method"] else {"output": None, "value": 0}
        by_method[row["method"]].append(row | {"margin": row["value"] - other["value"], "plain": other["output"]})
    for rows in by_method.values():
        rows.sort(key=lambda row: row["margin"])
        for kind, chosen in (("best", rows[::-1]), ("worst", rows)):
            found += [_case(row, judge) | {"kind": kind, "rank": rank} for rank, row in enumerate(chosen[:CASES], 1)]
    return found


def _case(row: Row, judge: StanceModel) -> Row:
    texts = {"article_stance": row["input"], "summary_stance": row["output"], "plain_stance": row["plain"]}
    read = stances(judge.probabilities([text or "" for text in texts.values()]))
    shown = {"opening": " ".join(row["input"].split()[:_OPENING_WORDS]), "summary": row["output"]}
    return (
        {name: row[name] for name in ("method", "output_id", "article_id", "headline", "margin")}
        | {name: stance if text else None for (name, text), stance in zip(texts.items(), read, strict=True)}
        | (shown | {"plain_summary": row["plain"]})
    )
