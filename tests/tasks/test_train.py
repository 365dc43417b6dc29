import logging

import pytest
import transformers

from p3core.cards import Card, Model
from p3core.corpus.fingerprints import pooled
from p3core.flip import lessons
from p3core.flip import train as flip_training
from p3core.flip.clues import clues_of
from p3core.flip.method import Tools
from p3core.flip.page import Page
from p3core.metrics.intervals import Figure
from p3core.pretrained import checkpoint
from tasks import training
from tasks.models import current_model
from tasks.settings import Settings
from tasks.train_flipper import train_flipper
from tasks.train_stance import train_stance
from tasks.training import Plan
from tests.models import INSTRUCT_MODEL, tiny_llama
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


@pytest.mark.usefixtures("own_cache")
def test_a_flipper_on_another_base_goes_on_after_its_time_and_gets_its_own_checker(warehouse, tmp_path, monkeypatch):
    words = transformers.AutoTokenizer.from_pretrained(checkpoint(INSTRUCT_MODEL))
    tiny_llama(base := tmp_path / "base", words)
    few = list(lessons.labelled_candidates([]))[:4]
    monkeypatch.setattr(lessons, "labelled_candidates", lambda headlines: few)
    monkeypatch.setattr(flip_training, "AFRESH", flip_training.Recipe(framed=8, good=0))
    monkeypatch.setattr("tasks.training.gain_in_likelihood", lambda *_: None)
    towns = [f"{a}{b}" for a in ("Ash", "Elm", "Oak") for b in ("ford", "ton", "by")]
    wording = {"left": "{} approves the budget", "right": "{} passes the budget"}
    ingest(warehouse, [row(t, side, event_id=t, headline=h.format(t)) for t in towns for side, h in wording.items()])
    for minutes in (0, None):
        with recorded_run(warehouse, "train") as run:
            train_flipper(run, Settings(), minutes, str(base))
    names = sorted(model["model_id"] for model in own_models(warehouse))
    done, stage = (Model.at(warehouse.model_folder(name)) for name in names)
    assert stage.model_id.startswith(f"{done.model_id}-at-") and done.card.n_train > 8  # the warehouse's pairs too
    (before,), (after,) = (flip_training.losses(each, lessons.held_out_examples()[:1]) for each in (stage, done))
    assert before != after and current_model(warehouse, "flipper").is_starter
    tools = Tools(done)
    assert len(tools.checker.verdicts(clues_of(Page(tools.writer, "Senate votes", "left"), ["Senate acts"]))) == 1
