import logging

import pytest

from p3core.corpus.fingerprints import pooled
from p3core.errors import InputError
from p3core.flip.checker import Checker
from p3core.metrics.intervals import Figure
from p3core.training.cards import Card, Model
from tasks.common.models import current_model, promote, register_starters
from tasks.common.settings import Settings
from tasks.train import lifecycle as training
from tasks.train.flipper import train_flipper
from tasks.train.lifecycle import Plan
from tasks.train.stance import train_stance
from tests.models import tiny_llama, word_tokenizer
from tests.news import corpus, ingest, row
from warehouse.runs import recorded_run


def own_models(warehouse):
    return warehouse.rows("FROM models WHERE NOT is_starter ORDER BY role")


def test_ratings_alone_train_nothing(warehouse, caplog):
    ingest(warehouse, corpus(20))
    with caplog.at_level(logging.INFO), recorded_run(warehouse, "train") as run:
        train_stance(run, Settings())
    assert own_models(warehouse) == [] and "Keeping the stance models" in caplog.text


def test_a_model_that_is_not_clearly_better_is_kept_but_not_used_nor_trained_again(warehouse):
    fits = []
    card, gain = Card("guide-1", "guide", 1, {"kind": "sides"}), Figure(0.1, -0.1, 0.3, 99)
    for _ in range(2):
        with recorded_run(warehouse, "train") as run:
            training.train(
                run, "guide", lambda _: Plan(card, pooled([]), lambda *a: fits.append(a) or 1, lambda *_: gain, "")
            )
    assert [(model["model_id"], model["is_current"]) for model in own_models(warehouse)] == [("guide-1", False)]
    assert len(fits) == 1 and current_model(warehouse, "guide").is_starter


@pytest.mark.parametrize(("gain", "winner"), [(None, "toy-1"), (Figure(-0.5, -0.6, -0.4, 99), "toy-1-at-100")])
def test_a_finished_model_replaces_its_unfinished_self_unless_it_is_clearly_worse(warehouse, gain, winner):
    for share_done in (0.1, 1):
        plan = Plan(Card("toy-1", "toy", 1, {}), pooled([]), lambda *_, done=share_done: done, lambda *_: gain, "wit")
        with recorded_run(warehouse, "train") as run:
            training.train(run, "toy", lambda _, plan=plan: plan)
    assert current_model(warehouse, "toy").model_id == winner


def test_the_flipper_trains_within_a_time_budget_and_goes_on_later(warehouse, monkeypatch, tmp_path):
    monkeypatch.setattr("tasks.train.flipper.written_lessons", lambda _, is_held_out=False: [])
    tiny_llama(base := tmp_path / "base", word_tokenizer(["approves", "passes", "the", "budget"]))
    towns = [f"{a}{b}" for a in ("Ash", "Elm", "Oak", "Fir", "Yew") for b in ("ford", "ton", "by", "wick", "ham")]
    wording = {"left": "{} approves the budget", "right": "{} passes the budget"}
    ingest(warehouse, [row(t, side, event_id=t, headline=h.format(t)) for t in towns for side, h in wording.items()])
    for _ in range(2):
        with recorded_run(warehouse, "train") as run:
            train_flipper(run, Settings(), minutes=0, base=str(base))
    first, second = sorted(model["model_id"] for model in own_models(warehouse))
    assert first[:-3] == second[:-3] and int(second[-3:]) == pytest.approx(2 * int(first[-3:]), abs=1)
    weights = [(warehouse.model_folder(name) / "adapter_model.safetensors").read_bytes() for name in (first, second)]
    assert weights[0] != weights[1]
    trained = Model.at(warehouse.model_folder(first))
    inherited = current_model(warehouse, "flipper").fingerprints()
    assert trained.card.n_train > 20 and len(trained.fingerprints()) > len(inherited) + 20  # the warehouse's pairs
    assert Checker.load(trained.folder) == Checker.load(current_model(warehouse, "flipper").folder)
    assert current_model(warehouse, "flipper").is_starter  # it was not shown to be better


def test_a_phrasebook_flipper_of_an_earlier_release_stays_stored_and_the_starter_serves(warehouse):
    card = Card("flipper-1", "flipper", 1, {"base": "facebook/bart-base"})
    gain = Figure(1.0, 0.5, 1.5, 100)
    with recorded_run(warehouse, "train") as run:
        training.train(run, "flipper", lambda _: Plan(card, pooled([]), lambda *_: 1, lambda *_: gain, "wit"))
    assert own_models(warehouse)[0]["is_current"] and current_model(warehouse, "flipper").is_starter
    with recorded_run(warehouse, "models") as run:
        register_starters(run)
        with pytest.raises(InputError, match="p3 train flipper"):
            promote(run, "flipper-1")
    assert [(each["model_id"], each["is_current"]) for each in own_models(warehouse)] == [("flipper-1", False)]
