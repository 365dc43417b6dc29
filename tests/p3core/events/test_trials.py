import pytest

from p3core.events.trials import pairwise_scores


def test_pairwise_scores_count_pairs():
    assert pairwise_scores("aaabb", "xxyyz") == pytest.approx((1 / 2, 1 / 4, 1 / 3))
