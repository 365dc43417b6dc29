import numpy as np
import pytest

from p3core.cards import STARTERS
from p3core.stance.linear import LinearStance
from p3core.stance.model import stances
from p3core.stance.train import Example, train_linear
from tests.news import ARTICLE, SIDE_WORDS, prose


@pytest.fixture(scope="module")
def model():
    """Trained on articles that each carry their outlet's name and its own sign-off."""
    examples = [
        Example(
            None,
            f"{prose(n, side)} So {side} Bugle has learned.\n\nOur {side}ish motto ends it.",
            f"{side} Bugle",
            side,
        )
        for n in range(60)
        for side in SIDE_WORDS
    ]
    return train_linear(examples, [], lambda stages: None)


def test_it_reads_the_side_of_articles_and_of_short_pieces(model):
    for size in (12, 3):
        assert stances(model.probabilities([prose("new", side, size) for side in SIDE_WORDS])) == list(SIDE_WORDS)


def test_names_and_boilerplate_carry_no_weight(model):
    text = prose("new")
    dressed = [f"{text} Left Bugle", f"{text} Right Bugle", f"{text} leftish motto", f"{text} rightish motto"]
    assert np.allclose(model.probabilities(dressed), model.probabilities([text]))


def test_saving_keeps_the_probabilities(model, tmp_path):
    model.save(tmp_path)
    texts = [prose("new", "left"), "", "…"]
    assert np.allclose(LinearStance.load(tmp_path).probabilities(texts), model.probabilities(texts), atol=1e-3)


def test_a_text_reads_the_same_alone_and_among_others(model):
    texts = [prose(n, "right", 2) for n in range(300)]
    assert np.allclose(model.probabilities(texts)[-1], model.probabilities(texts[-1:])[0])


def test_the_starters_are_small_disjoint_and_blind_to_mastheads():
    folders = [STARTERS / role for role in ("guide", "judge")]
    assert sum(file.stat().st_size for folder in folders for file in folder.iterdir()) < 10_000_000
    assert not np.intersect1d(*(np.load(folder / "fingerprints.npy") for folder in folders)).size
    for folder in folders:
        texts = [f"{name} The vote was close.\n\n{ARTICLE}" for name in ("CNN", "Fox News", "The Washington Times")]
        read = LinearStance.load(folder).probabilities(texts)
        assert np.allclose(read, read[0], atol=0.01)
