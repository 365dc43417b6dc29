import datetime as dt

import pytest
from scipy.stats import fisher_exact

from warehouse.runs import Run

DAY = dt.date(2024, 3, 10)


def fill(warehouse, story, others=(4, 4, 4), is_silent=lambda side, day: False, ungrouped=0, outlets=99):
    """A story with so many articles of each side, among so many others on each of the days round it."""
    sides = ("left", "center", "right")
    rows = [(side, DAY, "story", n % outlets) for side, count in zip(sides, story, strict=True) for n in range(count)]
    for day in (DAY + dt.timedelta(shift) for shift in range(-3, 4)):
        for side, count in zip(sides, others, strict=True):
            rows += [(side, day, f"{side}{day}{n}", n) for n in range(0 if is_silent(side, day) else count)]
    articles = [
        {"article_id": str(number), "label": side, "date": day, "outlet": f"{side} {outlet}", "topic": event[:4]}
        for number, (side, day, event, outlet) in enumerate(rows)
    ]
    grouped = rows[: len(rows) - ungrouped]
    warehouse.create()
    with Run(warehouse).batch() as batch:
        batch.add("articles", articles)
        batch.add("events", [{"event_id": row[2], "title": row[2]} for row in grouped])
        batch.add("event_articles", [{"event_id": row[2], "article_id": str(n)} for n, row in enumerate(grouped)])
        batch.add("story_events", [{"event_id": row[2], "story_id": row[2]} for row in grouped])
    return {row["side"]: row for row in warehouse.rows("FROM story_verdicts")}


def test_a_story_that_a_busy_side_left_out_is_a_blindspot_by_fishers_test(warehouse):
    verdicts = fill(warehouse, (12, 7, 1))
    assert verdicts["right"]["p_value"] == pytest.approx(fisher_exact([[1, 19], [28, 56]], "less").pvalue)
    assert warehouse.rows("SELECT title, missed_by, n_left, n_right FROM blindspots") == [
        {"title": "story", "missed_by": "right", "n_left": 12, "n_right": 1}
    ]


@pytest.mark.parametrize(
    ("story", "changes", "verdict", "reason"),
    [
        ((6, 3, 0), {"others": (9, 9, 1)}, False, None),  # the right has little output
        ((20, 20, 0), {"outlets": 3}, False, None),  # six outlets wrote again and again
        ((2, 12, 0), {}, False, None),  # the left hardly covered it either
        ((9, 5, 1), {}, False, None),  # p is 0.03, and either side could have been the one
        ((9, 5, 0), {"others": (4, 4, 0)}, None, "the side was not collected"),
        ((9, 5, 0), {"is_silent": lambda *when: when == ("right", DAY)}, None, "the side was not collected"),
        ((9, 5, 0), {"ungrouped": 1}, None, "articles of these days are not grouped"),
    ],
)
def test_an_absence_that_has_another_cause_is_no_blindspot(warehouse, story, changes, verdict, reason):
    right = fill(warehouse, story, **changes)["right"]
    assert (right["is_blindspot"], right["no_verdict_reason"]) == (verdict, reason)


def test_a_small_story_gets_no_verdict_and_a_side_that_was_not_collected_no_share(warehouse):
    assert fill(warehouse, (4, 0, 0), (4, 2, 0)) == {}
    shares = warehouse.rows("SELECT side, n, n_output, ci_low FROM topic_shares WHERE topic = 'stor' ORDER BY side")
    assert [tuple(row.values()) for row in shares] == [
        ("center", 0, 14, 0),
        ("left", 4, 32, pytest.approx(0.0497, 0.01)),
    ]
