import logging

import pytest

from p3core.cards import Model
from p3core.corpus.fingerprints import is_among
from p3core.flip.teaching import written_examples
from tasks.models import current_model
from tasks.settings import Settings
from tasks.stances import score_stances
from tasks.train_flipper import train_flipper
from tasks.train_stance import train_stance
from tests.news import contents, corpus, ingest, prose, row
from warehouse.runs import recorded_run


def train(warehouse, only_missing=True):
    with recorded_run(warehouse, "train") as run:
        train_stance(run, only_missing)
        score_stances(run)


def own_models(warehouse):
    return warehouse.rows("FROM models WHERE NOT is_starter ORDER BY role")


def test_models_that_beat_the_starters_take_over_and_share_no_article(warehouse):
    ingest(warehouse, corpus(200))
    train(warehouse)
    guide, judge = current_model(warehouse, "guide"), current_model(warehouse, "judge")
    assert not guide.is_starter and not judge.is_starter
    assert not set(guide.fingerprints()) & set(judge.fingerprints())
    held_out = warehouse.rows("FROM stored_articles JOIN stored_splits USING (article_id) WHERE split <> 'train'")
    assert not is_among([each["fingerprints"] for each in held_out], guide.fingerprints()).any()
    sql = """SELECT count(*) AS n, avg((stance = side)::INT) AS accuracy, min(model_id) AS model_id
             FROM stances JOIN articles USING (article_id)"""
    (scored,) = warehouse.rows(sql)
    assert scored["n"] == 600 and scored["accuracy"] > 0.95 and scored["model_id"].startswith("stance-")

    before = contents(warehouse)
    train(warehouse)
    train(warehouse, only_missing=False)
    assert contents(warehouse) == before


def test_a_model_that_learned_nothing_is_kept_but_not_used_nor_trained_again(warehouse):
    rows = [each | {"text": prose(n), "headline": None} for n, each in enumerate(corpus(45))]
    ingest(warehouse, rows)
    train(warehouse)
    assert [(model["role"], model["is_current"]) for model in own_models(warehouse)] == [
        ("guide", False),
        ("judge", False),
        ("stance", False),
    ]
    assert current_model(warehouse, "guide").is_starter
    ingest(warehouse, [row(1000 + n) for n in range(5)])
    train(warehouse)
    assert len(own_models(warehouse)) == 3

    ingest(warehouse, [row(2000 + n, side) for n in range(200) for side in ("left", "center", "right")])
    train(warehouse)
    assert not current_model(warehouse, "guide").is_starter


def test_a_dump_of_one_side_trains_nothing(warehouse, caplog):
    ingest(warehouse, [row(n) for n in range(100)])
    with caplog.at_level(logging.INFO):
        train(warehouse, only_missing=False)
    assert own_models(warehouse) == [] and "10 articles a side" in caplog.text
    assert len(warehouse.rows("FROM stances JOIN models USING (model_id) WHERE is_starter")) == 100


def test_the_flipper_trains_within_a_time_budget_and_goes_on_later(warehouse, monkeypatch):
    monkeypatch.setattr(
        "tasks.train_flipper.written_examples", lambda words, held_out: written_examples(words, held_out=held_out)[:5]
    )
    towns = [f"{a}{b}" for a in ("Ash", "Elm", "Oak", "Fir", "Yew") for b in ("ford", "ton", "by", "wick", "ham")]
    wording = {"left": "{} approves the budget", "right": "{} passes the budget"}
    ingest(warehouse, [row(t, side, event_id=t, headline=h.format(t)) for t in towns for side, h in wording.items()])
    for _ in range(2):
        with recorded_run(warehouse, "train") as run:
            train_flipper(run, Settings(), minutes=0)
    first, second = sorted(model["model_id"] for model in own_models(warehouse))
    assert first[:-3] == second[:-3] and int(second[-3:]) == pytest.approx(2 * int(first[-3:]), abs=1)
    weights = [(warehouse.model_folder(name) / "adapter_model.safetensors").read_bytes() for name in (first, second)]
    assert weights[0] != weights[1]
    card = Model.at(warehouse.model_folder(first)).card
    assert card.settings["base"] == "facebook/bart-base" and card.n_train > 20  # the warehouse's pairs among them
    assert current_model(warehouse, "flipper").is_starter  # two steps do not beat it
