import random

import pytest
import torch

from p3core.flip.baselines.network import Corpus, beam_search
from p3core.flip.baselines.recipes import BaselineRecipe
from p3core.flip.baselines.train import load_baseline, train_baseline
from p3core.flip.baselines.vocabulary import EOS, GO, UNK
from p3core.inference.pretrained import on_device
from p3core.training.cards import Card, Model

RECIPE = BaselineRecipe(16, 8, 32, 4, 3, 100, 1000, 14, 16, 1e-2, 0.0)
NAMES, THINGS = ["ann", "bob", "cy", "di"], ["tax", "wall", "farm", "port"]
VERBS = {"left": "hails", "right": "slams"}


def corpus():
    chance = random.Random(0)
    events = [(chance.choice([*NAMES, f"rare{n}"]), chance.choice(THINGS)) for n in range(200)]
    headlines = {side: [[name, verb, thing] for name, thing in events] for side, verb in VERBS.items()}
    return Corpus(headlines, {"left": [], "right": []}, list(zip(*headlines.values(), strict=True)))


def trained(role, folder, minutes=None, recipe=RECIPE):
    folder.mkdir(exist_ok=True)
    train_baseline(role, corpus(), recipe, folder, folder / "state", minutes)
    return load_baseline(Model(folder, Card("test", role, 0, recipe._asdict())))


@pytest.mark.parametrize("role", ["autoencoder", "pointer-generator", "delete-retrieve-generate"])
def test_each_learns_to_swap_the_one_word_that_tells_the_sides_apart(role, tmp_path):
    network = trained(role, tmp_path)
    cases = [(name, thing, *sides) for name in NAMES for thing in THINGS for sides in (VERBS, reversed(VERBS))]
    hits = [
        network.flip([name, VERBS[own], thing], to) == f"{name} {VERBS[to]} {thing}" for name, thing, own, to in cases
    ]
    assert sum(hits) >= 0.75 * len(cases)
    if role != "autoencoder":
        assert network.flip(["zelda", "hails", "tax"], "right") == "zelda slams tax"


def test_a_resumed_autoencoder_equals_an_unbroken_one(tmp_path):
    recipe = RECIPE._replace(epochs=1, dropout=0.3)
    unbroken, *_, resumed = (
        trained("autoencoder", tmp_path / n, m, recipe) for n, m in (("a", None), ("b", 0), ("b", None))
    )
    assert all(map(torch.equal, unbroken.parameters(), resumed.parameters()))


def test_a_beam_with_fewer_unknown_words_beats_a_likelier_one():
    following = torch.full((7, 7), -30.0)
    following[GO, UNK], following[GO, 5], following[GO, 6], following[[UNK, 5, 6], EOS] = -0.1, -4, -3, 0
    assert beam_search(lambda last, state: (on_device(following)[last], state), on_device([[0.0]])) == [6]
