import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from p3core.inference.defaults import ENTAILMENT_MODEL
from p3core.metrics.abstractiveness import abstractiveness
from p3core.metrics.figures import figures
from p3core.metrics.fluency import Fluency
from p3core.metrics.intervals import mean, share
from p3core.metrics.revision import changed
from p3core.metrics.rouge import rouge
from p3core.stance.metrics import auc_figure, macro_f1, stance_flipped, stance_kept
from p3core.summarize.metrics import faithfulness_by
from tests.models import INSTRUCT_MODEL, tiny_roberta, toy_guide
from tests.news import ARTICLE, SIDE_WORDS, prose

LEFT, CENTER, RIGHT = (prose("new", side) for side in SIDE_WORDS)


@pytest.fixture(scope="module")
def judge():
    return toy_guide()


def test_the_auc_is_scikit_learns_with_ties():
    chance = np.random.default_rng(0)
    is_right = chance.random(200) < 0.4
    leans = (chance.normal(size=200) + is_right).round()
    assert auc_figure(is_right, leans).value == pytest.approx(roc_auc_score(is_right, leans))


def test_a_new_or_moved_word_is_a_change_and_a_dropped_one_is_not():
    summaries = ["The bill passed.", "The bill failed.", "The bill", "passed the bill.", ""]
    assert changed(["The bill passed."] * 5, summaries) == {"changed": [0, 0.25, 0, 0.25, 0]}


def test_suc_and_dist_and_a_missing_summary_is_the_worst_miss(judge):
    scores = stance_kept(judge, [LEFT, LEFT, LEFT, LEFT, CENTER], [LEFT, CENTER, RIGHT, "", ""])
    assert [round(each) for each in scores.pop("p_article_stance")] == [1, 0, 0, 0, 0]
    assert scores == {"suc": [1, 0, 0, 0, 0], "dist": [0, 1, 2, 2, 1], "shift": [0, 1, 2, 2, -1]}


def test_a_copy_and_a_declined_flip_are_misses(judge):
    scores = stance_flipped(judge, [LEFT, LEFT, LEFT, RIGHT], [RIGHT, LEFT, "", LEFT], ["right"] * 3 + ["left"])
    assert scores == {"flip_rate": [1, 0, 0, 1], "moved": [1, 0, 0, 1]}
    assert stance_flipped(judge, [RIGHT], [RIGHT], ["right"])["flip_rate"] == [0]


def test_macro_f1_is_scikit_learns():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 50))
    assert macro_f1(truth, predicted) == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_rouge_is_stemmed():
    scores = rouge(["Workers cheered the vote"], ["A worker cheers loudly"])
    assert scores == {
        "rouge1": [50],
        "rouge2": [pytest.approx(100 / 3)],
        "rougeL": [50],
        "rouge_avg": [pytest.approx(400 / 9)],
    }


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
    found = {(f["method"], f["metric"], f["side"]): (f["value"], f["n"]) for f in figures(scores, scores[:4])}
    assert found["guided", "suc", "all"] == (0.75, 4)
    assert found["guided", "suc_gain", "all"] == (0.25, 4)
    assert found["guided", "suc_gain", "left"] == (1, 2)
    assert len(found) == 9


def test_density_is_the_mean_length_of_the_copied_run_that_a_word_is_in():
    scores = abstractiveness(["a b c d x a b e"] * 2, ["a b e y c d", "y z"])
    assert scores == {"density": [pytest.approx((9 + 4) / 6), 0], "words": [6, 2]}


def test_faithfulness_is_the_mean_support_of_the_sentences():
    true, false = "The raise covers about 40,000 workers.", "The council voted to lower the minimum wage."
    found = faithfulness_by(ENTAILMENT_MODEL)([ARTICLE] * 3, [true, f"{true} {false}", false])["faithfulness"]
    assert found == pytest.approx([1, 0.5, 0], abs=0.1)


def test_factkb_reads_the_summary_first_and_gives_its_second_label(tmp_path, monkeypatch):
    import transformers

    monkeypatch.setattr("p3core.summarize.metrics.FACTKB_TOKENIZER", ENTAILMENT_MODEL)  # RoBERTa's too
    model = tiny_roberta(transformers.RobertaForSequenceClassification, tmp_path / "FactKB", initializer_range=0.5)
    inputs = transformers.AutoTokenizer.from_pretrained(tmp_path / "FactKB")("A raise.", ARTICLE, return_tensors="pt")
    expected = model.eval()(**inputs).logits.softmax(dim=1)[0, 1].item()
    assert faithfulness_by(str(tmp_path / "FactKB"))([ARTICLE], ["A raise."]) == {
        "faithfulness": [pytest.approx(expected)]
    }


def test_shuffled_words_are_less_fluent():
    plain, shuffled = Fluency(INSTRUCT_MODEL)([], ["The council raised the wage", "Wage the the raised council"])[
        "surprisal"
    ]
    assert plain + 1 < shuffled
