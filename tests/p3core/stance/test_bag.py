from dataclasses import replace

import numpy as np
import pytest
import torch

from p3core.errors import ModelError
from p3core.inference.pretrained import checkpoint, tokenizer
from p3core.stance import heads
from p3core.stance.bag import BagStance
from p3core.stance.calibration import Calibration
from p3core.stance.model import load_stance, stances
from p3core.stance.soft import soften
from p3core.training.cards import STARTERS, Model
from tests.models import checked_gradient, toy_guide
from tests.news import ARTICLE, SIDE_WORDS, prose


@pytest.fixture(scope="module")
def model():
    """Each of its lessons carries its outlet's name, and the right's an honorific."""
    names = [f"{side} Bugle" for side in SIDE_WORDS]
    return toy_guide(names, lambda side: f" So {side} Bugle has {'Mr. ' * (side == 'right')}heard.")


def test_it_reads_the_side_of_articles_and_of_short_pieces(model):
    for size in (12, 3):
        assert stances(model.probabilities([prose("new", side, size) for side in SIDE_WORDS])) == list(SIDE_WORDS)


def test_names_and_honorifics_carry_no_weight(model):
    text = prose("new")
    dressed = [f"{text} {more}" for more in ("Left Bugle", "Right Bugle", "Mr.")]
    assert np.allclose(model.logits(dressed)[0], model.logits([text])[0], atol=0.002)  # length counts a little


def test_a_stored_calibration_scales_the_logits_by_length():
    short, long = Calibration([1.0, 1.0, 2.0, 2.0]).apply(np.log([[1, 1, 2]] * 2), [10, 1200])
    assert np.allclose([short, long], [[1 / 4, 1 / 4, 2 / 4], [1 / 6, 1 / 6, 4 / 6]])


def test_saving_keeps_the_probabilities(model, tmp_path):
    model.save(tmp_path)
    texts = [prose("new", "left"), prose("new", None, 2), "", "…"]
    assert np.allclose(BagStance.load(tmp_path).probabilities(texts), model.probabilities(texts), atol=0.02)


def test_a_text_reads_the_same_alone_and_among_others(model):
    texts = [prose(n, "right", 2) for n in range(300)]
    assert np.array_equal(model.probabilities(texts), np.vstack([model.probabilities([text]) for text in texts]))


def test_a_stored_mixture_reads_a_side_as_its_closest_publisher():
    """The first three sums are the sides', and the others those of two left publishers, a center and a right one."""
    sums = np.array([[0, 0, 0, -2, 1, 0, 0.5], [0, 0, 0, -2, -2, 0, 0.5]])
    assert stances(heads.mixture(sums, np.array([500, 500]), [0, 0, 1, 2])) == ["left", "right"]


def test_the_starters_are_small_disjoint_and_blind_to_mastheads():
    guide, judge = STARTERS / "guide", STARTERS / "judge"
    assert sum(file.stat().st_size for folder in (guide, judge) for file in folder.iterdir()) < 10_000_000
    assert not np.intersect1d(*(np.load(folder / "fingerprints.npy") for folder in (guide, judge))).size
    for folder in (guide, judge, STARTERS / "small"):
        texts = [f"{name} The vote was close.\n\n{ARTICLE}" for name in ("CNN", "Fox News", "The Washington Times")]
        read = load_stance(Model.at(folder)).probabilities(texts)
        assert np.allclose(read, read[0], atol=0.02)


def test_a_distribution_over_tokens_has_a_true_gradient_toward_a_sides_words():
    words = tokenizer(checkpoint("facebook/bart-base"), 512)
    ids = torch.tensor([words.encode("The senator said that undocumented immigrants need help.").ids])
    other = torch.full_like(ids, words.token_to_id("Ġillegal"))
    toward_left = checked_gradient(
        soften(BagStance.load(STARTERS / "guide"), words, 8), torch.stack([ids, other], dim=2)
    )
    assert toward_left[0, 5, 0] > 0 > toward_left[0, 5, 1]
    with pytest.raises(ModelError, match="cannot guide"):
        soften(replace(BagStance.load(STARTERS / "judge"), kind="network"), words, 8)
