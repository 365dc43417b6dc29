import numpy as np
import pytest

from p3core.corpus.furniture import cells, own_paragraphs, own_sentences, without_hover_cards
from p3core.corpus.prose import sentences
from scripts.fitting import furniture as furniture_fit
from tests.news import ARTICLE, prose


@pytest.mark.parametrize(
    "furniture",
    [
        "Media playback is unsupported on your device Media caption Workers cheer the vote in the county's chamber\n\n",
        "Media playback is not supported on this device\n",
        "Dana Quill is a senior writer and a contributor to the Harrow Herald. She tweets @danaquill.\n\n",
        "Mayor Dana Quill speaks during a news conference at City Hall in Harrow, Ohio, March 4, 2024. "
        "(Jo Doe/Reuters)\n\n",
        "Want more stories like this one? Get our free newsletter by email every morning.\n\n",
    ],
)
def test_furniture_that_no_rule_lists_is_dropped_and_the_prose_stays(furniture):
    assert own_sentences(furniture + ARTICLE) == sentences(ARTICLE)


@pytest.mark.parametrize(
    "card",
    [
        " Dana Marie QuillCouncil weighs a new tax | Five takeaways from the debate MORE",
        "Dana Quill2024 race heats up as donors gather MORE",
        " Dana Quill Council weighs a new tax on parking MORE",
    ],
)
def test_a_hover_card_is_cut_out_of_its_sentence(card):
    sentence = "Critics of Mayor Dana Quill{}'s plan want MORE time."
    assert without_hover_cards(sentence.format(card)) == sentence.format("")


def test_a_repeated_sentence_stays_once_and_a_gallery_has_no_paragraph():
    assert own_sentences(f"{ARTICLE}\n\n{ARTICLE}") == sentences(ARTICLE)
    assert own_paragraphs("Hide Caption 1 of 9 The mayor waves.") == [] == own_sentences("")


def test_what_recurs_in_one_outlet_is_learned_and_what_several_print_is_not(tmp_path):
    standing, shared = "Zorbing with us is quite the treat.", "The mayor has denied any wrongdoing."
    articles = [
        (outlet, "\n\n".join([*(prose((outlet, n, part), sentences=2) for part in range(4)), shared, ending]))
        for outlet, ending in (("Herald", standing), ("Post", ""))
        for n in range(8)
    ]
    found = furniture_fit.examples(articles)
    assert {part for part, times in found.items() if times} == {standing}
    furniture_fit.fit(found, file := tmp_path / "furniture.npz")
    (rows, columns, values), model = cells([standing, prose("new")]), np.load(file)
    odds = np.bincount(rows, model["weight_steps"][columns] * model["step"] * values) + model["bias"]
    assert odds[0] > 0 > odds[1]
