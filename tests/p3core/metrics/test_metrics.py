import numpy as np
import pytest
from sklearn.metrics import f1_score

from p3core.metrics.figures import figures
from p3core.metrics.intervals import mean, share
from p3core.metrics.rouge import rouge
from p3core.metrics.stance import macro_f1, stance_flipped, stance_kept
from p3core.stance.examples import Example
from p3core.stance.train import train_bag
from tests.news import SIDE_WORDS, prose

LEFT, CENTER, RIGHT = (prose("new", side) for side in SIDE_WORDS)


@pytest.fixture(scope="module")
def judge():
    return train_bag([Example(None, prose(n, s), None, s) for n in range(40) for s in SIDE_WORDS], [], lambda _: None)


def test_suc_and_dist_and_a_missing_summary_is_the_worst_miss(judge):
    scores = stance_kept(judge, [LEFT, LEFT, LEFT, LEFT, CENTER], [LEFT, CENTER, RIGHT, "", ""])
    assert scores == {"suc": [1, 0, 0, 0, 0], "dist": [0, 1, 2, 2, 1]}


def test_a_copy_and_a_declined_flip_are_misses(judge):
    scores = stance_flipped(judge, [LEFT, LEFT, LEFT, RIGHT], [RIGHT, LEFT, "", LEFT], ["right"] * 3 + ["left"])
    assert scores == {"flip_rate": [1, 0, 0, 1], "moved": [1, 0, 0, 1]}


def test_macro_f1_is_scikit_learns():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 50))
    assert macro_f1(truth, predicted) == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_rouge_is_stemmed():
    scores = rouge(["Workers cheered the vote"], ["A worker cheers loudly"])
    assert scores == {"rouge1": [50], "rouge2": [pytest.approx(100 / 3)], "rougeL": [50]}


def test_intervals_claim_no_false_certainty():
    assert share([1] * 10) == pytest.approx((1, 0.7225, 1, 10), abs=1e-4)
    assert mean([1, 1], (0, 2)) == (1, 0, 2, 2)
    assert mean([0] * 30, (0, 2)) == (0, 0, 0.2, 30)
    assert mean([0, 1] * 200, (0, 1)) == pytest.approx((0.5, 0.451, 0.549, 400), abs=0.006)


def test_figures_come_by_side_and_with_the_paired_gain_over_plain():
    about = {"model_id": None, "settings": None, "metric": "suc", "scorer": "judge", "scorer_model_id": "j"}
    scores = [
        about | {"method": method, "article_id": n, "side": side, "value": values[n]}
        for method, values in {"plain": [0, 0, 1, 1], "guided": [1, 1, 1, 0]}.items()
        for n, side in enumerate(["left", "left", "right", None])
    ]
    found = {(f["method"], f["metric"], f["side"]): (f["value"], f["n"]) for f in figures(scores)}
    assert found["guided", "suc", "all"] == (0.75, 4)
    assert found["guided", "suc_gain", "all"] == (0.25, 4)
    assert found["guided", "suc_gain", "left"] == (1, 2)
    assert len(found) == 9
