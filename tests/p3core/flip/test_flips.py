import re
from functools import cache

import pytest

from p3core.cards import STARTERS, Model
from p3core.entailment import Entailment
from p3core.flip import FLIPPERS
from p3core.flip.edits import Framings, edited, edits_between, tokens
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import Request, Tools
from p3core.flip.teaching import examples_from_pair, triples, written_examples
from tasks.settings import Settings

LEXICON = Lexicon.load(STARTERS / "flipper")
HEADLINE = "Whitlow says Marsh will not back 'living wage' plan for 40,000 workers in July"


@pytest.fixture(scope="module")
def tools():
    return Tools(Model.at(STARTERS / "flipper"), Settings().entailment_model)


@cache
def entailment():
    return Entailment(Settings().entailment_model)


def faults(flip, headline=HEADLINE):
    """By the gates on words. Entailment has tests of its own."""
    return [fault for gate in Gates(headline, LEXICON, entailment(), "left").all()[:-1] if (fault := gate(flip))]


def test_a_rewording_that_keeps_the_facts_passes_in_any_letter_case():
    assert faults("Whitlow Claims Marsh Won't Back ‘Living Wage’ Mandate For 40000 Workers In July") == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Marsh", "Quillon", "name 'marsh', 'quillon'"),
        ("July", "June", "name 'july', 'june'"),
        ("Whitlow claims Marsh", "Marsh claims Whitlow", "order of the names"),
        ("40,000", "400,000", "number '40000', '400000'"),
        ("workers", "workers and two firms", "number '2'"),
        ("living wage", "job killer", "quotation 'job killer', 'living wage'"),
        ("will not", "will", "negation"),
        ("claims", "Says", "no new wording"),
    ],
)
def test_each_changed_fact_is_caught(old, new, fault):
    (found,) = faults(HEADLINE.replace("says", "claims").replace(old, new))
    assert fault in found


def test_numbers_may_not_swap_places():
    assert faults("Council passes the plan 4 to 5", "Council backs the plan 5 to 4") == [
        "changes the order of the numbers"
    ]


def test_a_lexicon_tells_names_from_words_by_how_prose_writes_them():
    lexicon = Lexicon.learn(["We saw Stone throw a stone and then Stone did throw."] * 3)
    assert lexicon.names("Stone Did Throw A Zorp") == ["stone", "zorp"]


def test_only_pairs_that_state_the_same_facts_become_examples():
    left, right = "Senate approves the budget deal", "Senate passes the budget deal"
    assert examples_from_pair(left, right, LEXICON, entailment()) == [
        (f"right: {left}", right),
        (f"left: {right}", left),
    ]
    for other in ("Senate rejects the budget deal", "Senate passes the Quillon budget deal"):
        assert examples_from_pair(left, other, LEXICON, entailment()) == []


def test_a_flip_may_add_a_judgement_but_not_change_what_happened():
    gate = Gates("The council approves the plan", LEXICON, entailment(), "right").states_the_facts
    assert gate("The council approves the radical plan") is None
    assert gate("The council rejects the plan") and gate("The council discusses the plan")


def test_every_triple_keeps_its_numbers_and_none_is_both_taught_and_held_out():
    assert len(triples()) >= 2000
    for triple in triples():
        assert len({frozenset(re.findall(r"\d+", headline)) for headline in triple.values()}) == 1, triple
    taught, held = ({each.target for each in written_examples(held_out=kind)} for kind in (False, True))
    assert taught & held == {"none"}


@pytest.mark.parametrize(
    ("headline", "draft", "expected"),
    [
        ("Mayor Signs a Plan in NYC", "mayor signs a extreme plan in nyc", "Mayor Signs an Extreme Plan in NYC"),
        ("Hardline mayor’s plan passes, 5-4", "mayor's scheme passes, 5-4", "Mayor’s scheme passes, 5-4"),
        ("Judge halts it", "embattled judge blocks it", "Embattled judge blocks it"),
    ],
)
def test_edits_keep_the_headlines_own_spelling_and_case(headline, draft, expected):
    assert edited(headline, edits_between(tokens(headline), tokens(draft)), LEXICON.names) == expected


@pytest.mark.parametrize(
    ("draft", "is_framing"),
    [
        ("Lawyers claim Marsh backs plan", True),
        ("Lawyers say Marsh backs radical plan", True),
        ("Plumbers say Marsh backs plan", False),
        ("Lawyers say far-left Marsh backs plan", False),
        ("Lawyers say Marsh backs plan for ducks", False),
    ],
)
def test_only_edits_that_the_triples_vouch_for_are_framing(draft, is_framing):
    words = tokens("Lawyers say Marsh backs plan")
    (edit,) = edits_between(words, tokens(draft))
    assert Framings(triples()).is_framing(words, edit, "right") == is_framing


def test_reframe_uses_each_sides_terms_and_declines_what_has_no_framing(tools):
    requests = [
        Request("Court halts plan to deport illegal immigrants", "right", "left"),
        Request("Senate passes gun safety bill", "left", "right"),
        Request("How to bake a better sourdough loaf at home", None, "left"),
    ]
    left, right, plain = FLIPPERS["reframe"](tools)(requests)
    assert "undocumented" in left.text and "gun control" in right.text
    assert faults(left.text, requests[0].headline) == faults(right.text, requests[1].headline) == []
    assert plain == (None, "the headline has no political framing to flip")


def test_requests_that_make_no_sense_are_declined_with_the_cause(tools):
    requests = [Request(None, "left", "right"), Request("A", "center", None), Request("A", "left", "left")]
    outputs = FLIPPERS["copy"](tools)([*requests, Request("word " * 41, None, "left"), Request("A", "left", "right")])
    assert [output.text for output in outputs] == [None, None, None, None, "A"]
    for output, cause in zip(outputs, ["no headline", "give --to", "already", "40 words"], strict=False):
        assert cause in output.reason


@pytest.mark.parametrize(("kind", "is_framing"), [("Federal", True), ("Hotel", False)])
def test_a_swap_that_is_bound_to_a_word_needs_that_word(kind, is_framing):
    words = tokens(f"{kind} workers win a raise")
    (edit,) = edits_between(words, tokens(f"{kind} bureaucrats win a raise"))
    assert Framings(triples()).is_framing(words, edit, "right") == is_framing
