import datetime as dt
from dataclasses import replace

import pytest

from scripts.fitting.event_trials import known_pair_scores, pairwise_scores, truth_of


def test_pairwise_scores_count_pairs():
    assert pairwise_scores("aaabb", "xxyyz") == pytest.approx((1 / 2, 1 / 4, 1 / 3))


def test_only_strangers_that_were_published_days_apart_count_as_a_wrong_pair(news):
    flood = [replace(news[key], event_id="flood") for key in ("flood-1", "flood-2")]
    originals = [*flood, news["rates-1"], replace(news["match-1"], date=dt.date(2024, 3, 20))]
    items = [replace(item, date=dt.date(2020, 1, 1)) for item in originals]
    truth = truth_of(items, originals)
    assert known_pair_scores(items, "aaab", truth) == (1, 1, 1)
    assert known_pair_scores(items, "aaba", truth) == pytest.approx((1 / 3, 1, 1 / 2))
