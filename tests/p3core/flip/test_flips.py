import pytest

from p3core.cards import STARTERS, Model
from p3core.entailment import Entailment
from p3core.flip import FLIPPERS
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import Request, Tools
from p3core.flip.teaching import examples_from_pair
from p3core.stance.bag import BagStance
from tasks.settings import Settings

LEXICON = Lexicon.load(STARTERS / "flipper")
HEADLINE = "Whitlow says Marsh will not back 'living wage' plan for 40,000 workers in July"


@pytest.fixture(scope="module")
def tools():
    guide = BagStance.load(STARTERS / "guide")
    return Tools(guide, "guide", Model.at(STARTERS / "flipper"), Settings().entailment_model)


def faults(flip, headline=HEADLINE):
    return [fault for gate in Gates(headline, LEXICON).all() if (fault := gate(flip))]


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


def test_only_directions_that_add_no_fact_become_examples():
    examples = examples_from_pair("Whitlow wins raise", "Whitlow forces raise on Quillon", LEXICON)
    assert examples == [("left: Whitlow forces raise on Quillon", "Whitlow wins raise")]


def test_entailment_tells_a_rewording_from_its_opposite():
    model = Entailment(Settings().entailment_model)
    assert model.probability("The council approves the plan", "The council passes the plan") > 0.8
    assert model.probability("The council approves the plan", "The council rejects the plan") < 0.1


def test_reframe_gives_gated_flips_or_reasons_and_never_its_input(tools):
    headlines = [
        "Senate passes massive budget deal that lifts the debt ceiling",
        "Governor blames new rules for rising prices",
        "Court halts plan to deport illegal immigrants",
        "Lawmakers reach deal to avoid a rail strike",
    ]
    requests = [Request(headline, None, side) for headline in headlines for side in ("left", "right")]
    outputs = FLIPPERS["reframe"](tools)(requests)
    assert any(output.text for output in outputs)
    for request, (text, reason) in zip(requests, outputs, strict=True):
        assert (text != request.headline and faults(text, request.headline) == []) if text else reason


def test_requests_that_make_no_sense_are_declined_with_the_cause(tools):
    requests = [Request(None, "left", "right"), Request("A", "center", None), Request("A", "left", "left")]
    outputs = FLIPPERS["copy"](tools)([*requests, Request("word " * 41, None, "left"), Request("A", "left", "right")])
    assert [output.text for output in outputs] == [None, None, None, None, "A"]
    for output, cause in zip(outputs, ["no headline", "give --to", "already", "40 words"], strict=False):
        assert cause in output.reason
