"""What the packaged stance model says of texts. All of these are model-written."""

import pytest

from p3core.stance.explain import MAX_SENTENCE_WORDS, explain
from p3core.stance.lessons import written
from p3core.stance.reading import StanceReader
from p3core.training.cards import STARTERS, Model
from tests.news import ARTICLE

ATTACK = "{} are corrupt liars who are destroying America"


@pytest.fixture(scope="module")
def reader():
    return StanceReader(Model.at(STARTERS / "stance"))


def test_an_attack_leans_away_from_its_target(reader):
    left, right = reader([ATTACK.format("Republicans"), ATTACK.format("Democrats")])
    assert (left.stance, right.stance) == ("left", "right") and left.slant < -2 < 2 < right.slant
    assert left.p_left + left.p_center + left.p_right == pytest.approx(1)


def test_a_text_with_no_side_says_why(reader):
    texts = {
        "Whisk two eggs with the sugar, fold in the flour, and bake for 25 minutes.": "not about politics",
        "Cruz homered twice as the Nationals beat the Mets 6-2 on Sunday.": "not about politics",
        "Los demócratas son unos mentirosos corruptos que destruyen el país.": "not in English",
        " 12 … ": "no text",
    }
    readings = reader(list(texts))
    assert [each.reason for each in readings] == list(texts.values())
    assert {(each.stance, each.slant, each.p_left) for each in readings} == {(None, None, None)}


def test_a_text_reads_the_same_in_any_batch_and_under_any_byline(reader):
    sentence = "The Senate voted on the budget on Monday."
    signed = f"By Jo Ellis, Breitbart\n\nBreitbart — {ARTICLE}"
    plain, short, _ = reader([ARTICLE, sentence, "Cut taxes now."])
    assert reader([signed])[0].slant == pytest.approx(plain.slant, abs=0.05)
    assert reader([sentence])[0].slant == pytest.approx(short.slant, abs=0.05)


def test_the_explanation_gives_the_sentence_that_carries_the_slant(reader):
    planted = "Once again the radical left wants to tax hard-working families into poverty."
    against = "Greedy corporations must finally pay their fair share."
    found = explain(reader, f"The council met on Tuesday. {planted} It meets again next week. {against}", "right")
    assert [part.text for part in found.sentences] == [planted, against]
    assert found.sentences[0].effect > 1 > -1 > found.sentences[1].effect
    assert all(part.text in planted + against for part in found.phrases) and found.phrases


def test_a_huge_text_without_punctuation_is_explained_by_its_start():
    small = StanceReader(Model.at(STARTERS / "small"))
    found = explain(small, "the radical left and its illegal aliens want big government " * 20_000, "right")
    assert [len(part.text.split()) for part in found.sentences] == [MAX_SENTENCE_WORDS]


def test_no_test_text_is_among_the_lessons():
    assert not {each.text.lower() for each in written("test")} & {each.text.lower() for each in written("written")}
