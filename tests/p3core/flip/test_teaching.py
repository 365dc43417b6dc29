from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from p3core.flip.checker import Checker, Verdict
from p3core.flip.lessons import Flip, Lesson, blanked, filled, labelled_drafts, written_lessons
from p3core.flip.lexicon import Lexicon
from p3core.flip.pairs import lessons_of_pair
from p3core.flip.phrasing import Phrasing, edits
from p3core.flip.teach_writer import losses, teach_writer
from p3core.flip.writer import answer, prompt
from p3core.inference.defaults import ENTAILMENT_MODEL
from p3core.inference.entailment import Entailment
from p3core.training.cards import STARTERS
from tests.models import tiny_llama, word_tokenizer

LESSON = Lesson(
    "Mayor signs bill",
    [Flip("left", "for Mayor", "Mayor signs bold bill"), Flip("right", "against Mayor", "Mayor signs costly bill")],
)
TEXTS = st.lists(st.sampled_from(["a", "b", "C,", "d's", "7"]), min_size=1).map(" ".join)


@given(TEXTS, TEXTS)
def test_a_stored_flip_is_whole_again_with_its_headline(headline, flip):
    assert filled(blanked(flip, headline), headline) == flip


def test_a_stored_flip_has_only_its_own_words():
    assert blanked("Mayor signs costly bill today", "Mayor signs bill today") == "{0:2} costly {2:4}"


def test_without_the_real_headlines_only_invented_ones_teach_and_both_sides_equally():
    taught, held = (written_lessons([], is_held_out=each) for each in (False, True))
    assert len(held) >= 100 and not {each.headline for each in taught} & {each.headline for each in held}
    sides = Counter(flip.to_side for lesson in taught for flip in lesson.flips)
    assert sides["left"] > 500 and sides["left"] == pytest.approx(sides["right"], rel=0.05)
    assert labelled_drafts([]) == []


def test_only_pairs_that_state_the_same_facts_become_lessons():
    left, right = "Senate approves the budget deal", "Senate passes the budget deal"
    models = Lexicon.load(STARTERS / "flipper"), Entailment(ENTAILMENT_MODEL)
    assert lessons_of_pair(left, right, *models) == [(left, [("right", "", right)]), (right, [("left", "", left)])]
    for other in ("Senate rejects the budget deal", "Senate passes the Quillon budget deal"):
        assert lessons_of_pair(left, other, *models) == []


def test_phrasing_counts_what_each_side_adds():
    phrasing = Phrasing.learn([LESSON])
    assert phrasing.lean("costly", "right") > 0 == phrasing.lean("bill", "right") > phrasing.lean("bold", "right")


def test_a_dollar_sign_is_not_taken_for_a_headlines_end():
    assert edits("Mayor asks $5", "Mayor asks costly $5") == [([], ["costly"], "asks", "5")]
    assert edits("Mayor asks", "Mayor asks $5 more") == [([], ["5", "more"], "asks", "$")]


def test_the_checker_learns_each_question_from_its_own_clue(tmp_path):
    answers = [Verdict(n % 2, n // 2 % 2, n // 4 % 2) for n in range(4000)]
    clues = [{"fluent": a.natural, "moved": a.leans} | ({} if a.facts else {"+again": 1}) for a in answers]
    Checker.fit(clues, answers).save(tmp_path)
    checker = Checker.load(tmp_path)
    assert checker.verdict({"fluent": 1, "moved": 0, "+again": 1, "+new": 1}) == pytest.approx((1, 0, 0), abs=0.15)
    assert checker.verdict({}) == pytest.approx((0.5, 1, 0.5), abs=0.15)


def test_the_writers_loss_is_that_of_each_flip_read_alone_and_teaching_lowers_it(tmp_path):
    texts = [(prompt(LESSON.headline, flip.to_side), answer(flip.aim, flip.text)) for flip in LESSON.flips]
    words = word_tokenizer(sorted({word for each in texts for word in " ".join(each).replace(":", " : ").split()}))
    network = tiny_llama(base := tmp_path / "base", words, initializer_range=0.2).eval()
    alone = []
    for asked, written in (words(list(each), add_special_tokens=False).input_ids for each in texts):
        ids, labels = (torch.tensor([[*start, *written, 2]]) for start in (asked, [-100] * len(asked)))
        alone.append(network(ids, labels=labels).loss.item() * (len(written) + 1))
    assert teach_writer(str(base), None, [LESSON] * 200, tmp_path / "begun", tmp_path / "state", minutes=0) == 1 / 50
    assert losses(str(base), tmp_path / "begun", [LESSON]) == pytest.approx(alone, rel=0.03)
    assert teach_writer(str(base), None, [LESSON] * 200, tmp_path / "done", tmp_path / "state") == 1
    assert sum(losses(str(base), tmp_path / "done", [LESSON])) < 0.8 * sum(alone)
