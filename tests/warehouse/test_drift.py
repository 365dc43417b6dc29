import datetime as dt

import numpy as np
import pytest

from warehouse.runs import recorded_run


def article(lean, month, outlet="Herald", **changes):
    date = month and dt.date(2020 + (month - 1) // 12, (month - 1) % 12 + 1, 15)
    return {"lean": lean, "date": date, "outlet": outlet} | changes


def drift(warehouse, articles):
    """Stores articles that the model 'current' scored, and returns the view."""
    usual = {"is_excerpt": False, "may_input": True, "is_trained_on": False, "model_id": "current"}
    texts, stances = [], []
    for number, each in enumerate(articles):
        text = usual | each | {"article_id": str(number), "text_hash": "text"}
        lean = text.pop("lean")
        scored = {"article_id": str(number), "input_hash": "text", "p_left": (1 - lean) / 2, "p_right": (1 + lean) / 2}
        stances.append(scored | {"stance": "center"} | {name: text.pop(name) for name in ("is_trained_on", "model_id")})
        texts.append(text)
    with recorded_run(warehouse, "test") as run, run.batch() as batch:
        batch.add("articles", texts)
        batch.add("stances", stances)
        batch.add("current_models", [{"role": "stance", "model_id": "current"}])
    return warehouse.rows("FROM outlet_drift ORDER BY outlet, is_excerpt, month")


def planted():
    """Leans and months: two years of 40 articles a month, of which the last month moves right by 0.5."""
    months = np.repeat(np.arange(1, 25), 40)
    leans = np.random.default_rng(0).uniform(-0.7, 0.3, len(months)) + 0.5 * (months == 24)
    return leans.tolist(), months.tolist()


def test_the_figures_of_a_small_case(warehouse):
    first, second = drift(warehouse, [article(0.5, 1)] * 16 + [article(-0.5, 2), article(0.0, 2)] * 3)
    assert (first["month"], first["n"], first["n_other"]) == (dt.date(2020, 1, 1), 16, 6)
    assert (first["lean"], first["shift"], second["lean"], second["shift"]) == pytest.approx((0.5, 0.75, -0.25, -0.75))
    own, other = np.array([0.5] * 16 + [-1, 1] * 2), np.array([-0.5, 0] * 3 + [-1, 1] * 2)
    ends = np.array([-1.96, 1.96])
    assert [first["ci_low"], first["ci_high"]] == pytest.approx(own.mean() + ends * np.sqrt(own.var() / 20))
    error = np.sqrt(own.var() / 20 + other.var() / 10)
    assert [first["shift_low"], first["shift_high"]] == pytest.approx(own.mean() - other.mean() + ends * error)


def test_planted_drift_shows_in_its_month_and_outlet_only(warehouse):
    leans, months = planted()
    steady = [article(lean, month, "Steady") for lean, month in zip(leans[:480], months, strict=False)]
    rows = drift(warehouse, [*map(article, leans, months), *steady])
    (shifted,) = [row for row in rows if row["is_shifted"]]
    assert (shifted["outlet"], shifted["month"]) == ("Herald", dt.date(2021, 12, 1))
    assert shifted["shift_low"] < 0.5 < shifted["shift_high"]


def test_shuffled_dates_show_none(warehouse):
    leans, months = planted()
    rows = drift(warehouse, list(map(article, leans, np.random.default_rng(0).permutation(months).tolist())))
    assert [row["is_shifted"] for row in rows] == [False] * 24


@pytest.mark.parametrize("n", [1, 3, 10, 40])
def test_chance_flags_about_one_month_in_twenty_at_most_even_where_leans_are_skewed(warehouse, n):
    leans = np.random.default_rng(0).choice([-1.0, 1.0], 400 * n, p=[0.15, 0.85])
    rows = drift(warehouse, [article(lean, number % 400 + 1) for number, lean in enumerate(leans.tolist())])
    assert len(rows) == 400 and np.mean([row["is_shifted"] for row in rows]) < 0.08  # 5%, and sampling error
    assert all(-1 <= row["ci_low"] <= row["lean"] <= row["ci_high"] <= 1 for row in rows)


def test_only_dated_articles_of_an_outlet_that_are_new_to_the_current_model_count(warehouse):
    left_out = [
        article(1.0, 1, is_trained_on=True),
        article(1.0, 1, model_id="earlier"),
        article(1.0, 1, may_input=False),
        article(1.0, 1, outlet=None),
        article(1.0, None),
    ]
    (row,) = drift(warehouse, [article(-0.5, 1), *left_out])
    assert (row["n"], row["lean"], row["model_id"], row["n_other"]) == (1, -0.5, "current", 0)
    assert [row[name] for name in ("shift", "shift_low", "shift_high", "is_shifted")] == [None] * 4


def test_a_change_from_full_texts_to_excerpts_is_no_drift(warehouse):
    full = [article(0.8, month) for month in (1, 2)] * 50
    rows = drift(warehouse, full + [article(0.0, month, is_excerpt=True) for month in (2, 3)] * 50)
    assert [(row["is_excerpt"], row["month"].month, row["n"], row["lean"], row["is_shifted"]) for row in rows] == [
        (False, 1, 50, 0.8, False),
        (False, 2, 50, 0.8, False),
        (True, 2, 50, 0, False),
        (True, 3, 50, 0, False),
    ]
