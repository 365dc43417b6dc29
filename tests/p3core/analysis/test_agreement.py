import pytest
from scipy.stats import binomtest

from p3core.analysis.agreement import agreement


def figures(sides, stances):
    return {(each["method"], each["side"], each["metric"]): each for each in agreement(sides, stances)}


def test_the_odds_leave_out_headlines_read_as_center():
    found = figures(["left"] * 50 + ["right"] * 10, ["left"] * 34 + ["right"] * 10 + ["center"] * 6 + ["left"] * 10)
    odds = found["stance", "left", "own_to_opposite"]
    wilson = [p / (1 - p) for p in binomtest(34, 44).proportion_ci(method="wilson")]
    assert [odds[name] for name in ("value", "ci_low", "ci_high", "n")] == pytest.approx([3.4, *wilson, 44])
    assert found["stance", "right", "own_to_opposite"]["value"] == 0
    assert found["stance", "left", "read_as_center"]["value"] == 6 / 50
    assert found["stance", "all", "agreement"]["value"] == 34 / 60
    assert found["majority", "all", "agreement"]["value"] == 50 / 60


def test_there_are_no_odds_for_the_center_nor_for_a_side_never_read_as_its_opposite():
    found = figures(["left", "center"], ["left", "right"])
    assert {side for _, side, _ in found} == {"all", "left", "center"}
    assert "own_to_opposite" not in {metric for *_, metric in found}
    assert figures([], []) == {}
