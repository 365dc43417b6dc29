import logging

import pytest

from p3core.cards import Card, Model
from p3core.corpus.fingerprints import is_among, pooled
from p3core.flip.teaching import written_examples
from p3core.metrics.intervals import Figure
from p3core.records import SIDES
from p3core.stance.model import load_stance, stances
from tasks import training
from tasks.models import current_model
from tasks.settings import Settings
from tasks.train_flipper import train_flipper
from tasks.train_stance import train_missing, train_stance
from tasks.training import Plan
from tests.news import contents, corpus, ingest, prose, row
from warehouse.runs import recorded_run


def train(warehouse, only_missing=True):
    with recorded_run(warehouse, "train") as run:
        train_missing(run) if only_missing else train_stance(run, Settings())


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
    texts = [prose("new", side) for side in SIDES]
    assert stances(load_stance(guide).probabilities(texts)) == list(SIDES)
    assert current_model(warehouse, "stance").is_starter  # ratings alone do not teach it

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
    ]
    assert current_model(warehouse, "guide").is_starter
    ingest(warehouse, [row(1000 + n) for n in range(5)])
    train(warehouse)
    assert len(own_models(warehouse)) == 2

    ingest(warehouse, [row(2000 + n, side) for n in range(200) for side in ("left", "center", "right")])
    train(warehouse)
    assert not current_model(warehouse, "guide").is_starter


def test_a_dump_of_one_side_trains_nothing(warehouse, caplog):
    ingest(warehouse, [row(n) for n in range(100)])
    with caplog.at_level(logging.INFO):
        train(warehouse, only_missing=False)
    assert own_models(warehouse) == [] and "10 articles a side" in caplog.text
    assert "Keeping the stance model" in caplog.text


@pytest.mark.parametrize(("gain", "winner"), [(None, "toy-1"), (Figure(-0.5, -0.6, -0.4, 99), "toy-1-at-100")])
def test_a_finished_model_replaces_its_unfinished_self_unless_it_is_clearly_worse(warehouse, gain, winner):
    for share_done in (0.1, 1):
        plan = Plan(Card("toy-1", "toy", 1, {}), pooled([]), lambda *_, done=share_done: done, lambda *_: gain, "wit")
        with recorded_run(warehouse, "train") as run:
            training.train(run, "toy", lambda _, plan=plan: plan)
    assert current_model(warehouse, "toy").model_id == winner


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
