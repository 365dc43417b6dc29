import datetime as dt

import pytest

from p3core.metrics.intervals import share
from p3core.report import findings


def method(name, kept, n, sample="s"):
    figure = share([1] * kept + [0] * (n - kept))._asdict()
    return {"name": name, "is_baseline": name != "guided", "sample_id": sample, **figure}


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        ([method("lead", 120, 200), method("guided", 160, 200)], "“lead” in 60%. The difference is clear."),
        ([method("lead", 170, 200), method("guided", 160, 200)], "“lead” in 85%. The difference may be chance."),
        ([method("lead", 0, 10), method("guided", 8, 10)], "too few articles to rank the methods."),
        ([method("lead", 1, 200, "other"), method("guided", 160, 200)], "No baseline was judged on the same articles."),
    ],
)
def test_a_method_is_only_called_better_on_enough_of_the_same_articles(rows, ending):
    found = findings.suc(rows)
    assert found.startswith("“guided” kept the stance in 80%") and found.endswith(ending)


@pytest.mark.parametrize(("right", "ending"), [(0.02, "to the left."), (0.1, "no clear direction."), (0.3, "right.")])
def test_a_drift_has_a_direction_only_beyond_chance(right, ending):
    moved = {"shift_left_2": 0.05, "shift_left_1": 0.1, "shift_right_1": right, "shift_right_2": 0}
    assert findings.shifts([method("guided", 150, 200) | moved]).endswith(ending)


@pytest.mark.parametrize(
    ("n", "ending"),
    [
        (500, "Post's, from +0.10 before 2020 to -0.30 since, which is more than chance."),
        (5, "Blog's, from -0.90 before 2020 to +0.70 since, which may be chance."),
    ],
)
def test_an_outlet_has_moved_only_on_enough_articles(n, ending):
    leans = {("Post", 2018, n): 0.1, ("Post", 2020, n): -0.3, ("Blog", 2018, 5): -0.9, ("Blog", 2020, 5): 0.7}
    rows = [
        {"name": name, "side": "left", "unit": "year", "period": dt.date(year, 1, 1), "value": lean, "n": count}
        for (name, year, count), lean in leans.items()
    ]
    assert findings.outlets(rows) == f"These outlets' articles lean -0.10 for the left. The clearest move is {ending}"
