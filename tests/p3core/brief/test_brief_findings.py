import datetime as dt
from types import SimpleNamespace

import pytest

from p3core.brief.findings import blindspots, timeline


@pytest.mark.parametrize(
    ("p_values", "ending"),
    [
        ([0.001], "the left passed over 1 and the right 0."),
        ([0.02], "That may be chance."),
        ([0.001, 0.02], "Of those, 1 may be chance."),
    ],
)
def test_a_weak_blindspot_is_called_one_that_may_be_chance(p_values, ending):
    rows = [{"missed_by": "left", "p_value": p_value} for p_value in p_values]
    assert blindspots(SimpleNamespace(verdicts=[{"reason": None, "n": 9}], blindspots=rows)).endswith(ending)


def test_a_peak_that_is_not_the_charts_highest_point_says_why():
    sure = {"side": "left", "period": dt.date(2020, 1, 1), "n": 80, "share": 0.08, "ci_low": 0.06}
    thin = {"side": "left", "period": dt.date(2021, 1, 1), "n": 2, "share": 0.1, "ci_low": 0.03}
    found = timeline(SimpleNamespace(points=[sure, thin], facts={"unit": "year"}))
    assert found == "Attention peaked on the left in 2020 (8.0%). The chart's higher points rest on fewer articles."
