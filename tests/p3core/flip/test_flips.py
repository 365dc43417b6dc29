import re
from collections import Counter
from functools import cache

import pytest

from p3core.corpus.camps import actors
from p3core.flip import FLIPPERS
from p3core.flip.article import flip_article
from p3core.flip.edits import Edit, edited
from p3core.flip.gates import Gates, WordGates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import Request, Tools
from p3core.flip.phrasebook import Phrasebook, epithets
from p3core.flip.teaching import examples_from_pair, prompt, written_examples
from p3core.flip.triple import triples
from p3core.inference.entailment import Entailment
from p3core.inference.selection import first_fault
from p3core.training.cards import STARTERS, Model
from tasks.common.settings import Settings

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
        ("workers", "so-called workers", "accusation 'so-called'"),
        ("Marsh", "corrupt Marsh", "accusation 'corrupt'"),
        ("claims", "Says", "no new wording"),
    ],
)
def test_each_changed_fact_is_caught(old, new, fault):
    (found,) = faults(HEADLINE.replace("says", "claims").replace(old, new))
    assert fault in found


def test_a_free_rewriting_may_add_a_word_but_not_a_clause():
    gate = Gates("Senate passes gun bill", LEXICON, entailment(), "right").adds_no_clause
    assert gate("Senate rams through gun control bill") is None
    assert "new claim" in gate("Senate passes gun bill, a move backed by unions")


def test_numbers_may_not_swap_places():
    assert faults("Council passes the plan 4 to 5", "Council backs the plan 5 to 4") == [
        "changes the order of the numbers"
    ]


@pytest.mark.parametrize(
    ("headline", "flip", "is_kept"),
    [
        ("Plan costs $5 million", "Plan costs €5 million", False),
        ("Plan costs $5bn", "Plan costs $5mn", False),
        ("Plan costs 5 million dollars", "Plan costs 5 million euros", False),
        ("2 dead, 5 hurt, 2 missing", "2 dead, 5 hurt, 5 missing", False),
        ("Growth is -2%", "Growth is 2%", False),
        ("Mayor gets 5 years", "Mayor gets 5 months", False),
        ("Marsh sues Whitlow after Marsh loses", "Marsh sues Whitlow after Whitlow loses", False),
        ("Mayor says 'yes', council says 'maybe'", "Mayor says 'maybe', council says 'yes'", False),
        ("Plan costs $5,000 for two years, up 3%", "Tax dollars pay $5000 for a 2-year plan, up 3 percent", True),
    ],
)
def test_currencies_units_signs_and_repeats_are_facts(headline, flip, is_kept):
    found = first_fault(flip, WordGates(headline, LEXICON).on_facts())
    assert (found is None) == is_kept, found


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


def test_every_triple_keeps_its_numbers_and_the_camps_get_equal_care():
    found = [triple.headlines for triple in triples()]
    assert len(found) >= 6000
    for triple in found:
        assert len({frozenset(re.findall(r"\d+", headline)) for headline in triple.values()}) == 1, triple
    camps = Counter(actor.camp for triple in found for actor in actors(triple["center"]))
    assert camps["left"] == pytest.approx(camps["right"], rel=0.15)
    taught, held = ({each.prompt for each in written_examples(LEXICON, held_out=kind)} for kind in (False, True))
    assert len(held) > 200 and not taught & held


def test_the_model_is_told_who_is_friend_and_foe_but_a_critic_is_neither():
    assert prompt("Trump critic backs Biden's plan as anti-GOP unions cheer", "right") == (
        "right: Trump critic backs Biden #'s plan as anti-GOP unions # cheer"
    )


@pytest.mark.parametrize(
    ("headline", "edit", "expected"),
    [
        ("Mayor Signs a Plan in NYC Today", Edit(14, 14, "extreme "), "Mayor Signs an Extreme Plan in NYC Today"),
        ("Hardline mayor’s plan passes, 5-4", Edit(17, 21, "scheme"), "Hardline mayor’s scheme passes, 5-4"),
        ("Judge halts it", Edit(0, 0, "embattled "), "Embattled judge halts it"),
        ("Whitlow has an idea", Edit(15, 19, "useful idea"), "Whitlow has a useful idea"),
    ],
)
def test_edits_keep_the_headlines_own_spelling_and_case(headline, edit, expected):
    assert edited(headline, [edit], LEXICON) == expected


PHRASES = """< | criticizes | slams | lashes out at | calls out
< | bill |  | reckless bill | bold bill; progressive bill
> | blocks |  | rightly blocks | thwarts
= | gun bill | gun safety bill | gun safety bill | gun control bill
"""


@pytest.mark.parametrize(
    ("headline", "to_side", "expected"),
    [
        ("Biden criticizes banks", "right", ["Biden lashes out at banks"]),
        ("Trump slams banks", "right", ["Trump calls out banks"]),
        ("Trump slams banks", "center", ["Trump criticizes banks"]),
        ("Whitlow criticizes banks", "right", []),
        ("Judge in case against Trump criticizes banks", "left", []),
        ("Judge blocks President Obama", "left", ["Judge thwarts President Obama"]),
        ("Pelosi backs the $2 trillion bill", "left", ["Pelosi backs the bold $2 trillion bill"]),
        ("Trump signs a gun bill", "right", ["Trump signs a gun control bill"]),
        ("Trump mocks the 'gun bill'", "right", []),
    ],
)
def test_a_wording_leans_by_whom_it_judges(headline, to_side, expected):
    found = Phrasebook(PHRASES).candidates(headline, to_side)
    assert [edited(headline, [each.edit], LEXICON) for each in found] == expected


def test_praise_goes_only_to_an_actor_who_leads_the_headline():
    assert epithets("Court hears Mitt Romney", "right") == []
    assert {each.place for each in epithets("Court hears Mitt Romney", "left")} == {len("Court hears ")}


def test_an_article_keeps_its_quotations_and_every_other_character(tools):
    quoted = "“We will deport illegal immigrants. Illegal immigrants must go,” Marsh said."
    quoted += "\n\nI will house illegal immigrants.\n\nWhitlow wrote:\n\nThe county will house illegal immigrants."
    quoted += "\n\nMarsh said that he opposes illegal immigrants. Illegal immigrants must go, according to Whitlow."
    quoted += "\n\nBy Ann Marsh, on illegal immigrants\n\nHer book is Lost: Illegal Immigrants and the county."
    text = f"The county met on Tuesday.\n\n  It will house illegal immigrants in a school.\n{quoted}\n"
    flipped, (change,), _ = flip_article(text, Request(None, "right", "left"), FLIPPERS["reframe"](tools))
    assert "undocumented" in change.after and flipped == text.replace(change.before, change.after)
    assert flip_article(quoted, Request(None, None, "left"), FLIPPERS["reframe"](tools))[0] is None


def test_reframe_uses_each_sides_terms_and_declines_what_has_no_framing(tools):
    requests = [
        Request("Court halts plan to deport illegal immigrants", "right", "left"),
        Request("Senate passes gun safety bill", "left", "right"),
        Request("How to bake a better sourdough loaf at home", None, "left"),
    ]
    left, right, plain = FLIPPERS["reframe"](tools)(requests)
    assert "undocumented" in left.text and "safety" not in right.text
    assert faults(left.text, requests[0].headline) == faults(right.text, requests[1].headline) == []
    assert plain == (None, "the headline has no political framing to flip")


def test_a_ball_game_is_declined_although_a_politician_has_the_players_name(tools):
    (output,) = FLIPPERS["reframe"](tools)([Request("Cruz slams two homers as Twins beat Tigers", None, "left")])
    assert output == (None, "the headline has no political framing to flip")


def test_requests_that_make_no_sense_are_declined_with_the_cause(tools):
    requests = [Request(None, "left", "right"), Request("A", "center", None), Request("A", "left", "left")]
    outputs = FLIPPERS["copy"](tools)([*requests, Request("word " * 41, None, "left"), Request("A", "left", "right")])
    assert [output.text for output in outputs] == [None, None, None, None, "A"]
    for output, cause in zip(outputs, ["no headline", "give --to", "already", "40 words"], strict=False):
        assert cause in output.reason


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_letter_case_changes_only_the_letter_case_of_a_flip(tools, case):
    headline = "Biden announces plan for student loans"
    plain, other = FLIPPERS["reframe"](tools)([Request(each, "left", "right") for each in (headline, case(headline))])
    assert other.text.lower() == plain.text.lower() and (case is str.title or other.text == case(other.text))
