import pytest

from p3core.flip import FLIPPERS, Tools
from p3core.flip.article import flip_article
from p3core.flip.checked import NO_FRAMING
from p3core.flip.method import Request
from p3core.flip.metrics import good_chance
from p3core.inference.language_model import LanguageModelSettings
from p3core.training.cards import STARTERS, Model
from tests.chat import completion

HEADLINE = "Senate passes gun safety bill"
GOOD = "Senate passes radical gun control bill"


@pytest.fixture(scope="module")
def tools():
    return Tools(Model.at(STARTERS / "flipper"))


@pytest.fixture
def flip_by(tools, chat_server):
    """Flips a headline to the right, with an endpoint that gives these four answers."""
    url, answers, _, _ = chat_server
    tools.language_model = LanguageModelSettings("large", url)

    def flip(*drafts, headline=HEADLINE):
        answers.extend(map(completion, drafts))
        return FLIPPERS["prompted"](tools)([Request(headline, "left", "right")])[0]

    return flip


def test_the_checker_passes_over_a_changed_fact_and_the_wrong_lean(flip_by, chat_server):
    wrong_way = "Senate passes historic, much-needed gun safety bill"
    assert flip_by("Senate rejects radical gun control bill", wrong_way, f'"{GOOD}"', HEADLINE) == (GOOD, None)
    assert "editor on the right" in chat_server[3][0]["messages"][0]["content"]
    assert flip_by(*[wrong_way] * 4) == (None, "no candidate passed: the closest may not lean as asked")


def test_a_gate_or_the_models_own_refusal_is_the_reason(flip_by):
    assert "name 'quillon'" in flip_by(*["Senate passes Quillon's gun control bill"] * 4).reason
    assert flip_by("None.\n\nBoth sides would print this.", GOOD, GOOD, GOOD) == (None, NO_FRAMING)


@pytest.mark.parametrize(
    "answer", [f"{GOOD}\n\nThis adds a judging word.", f"Here it is:\n**After:** {GOOD}", f"Headline: “{GOOD}”"]
)
def test_a_models_remarks_and_labels_are_no_part_of_the_flip(flip_by, answer):
    assert flip_by(*[answer] * 4).text == GOOD


def test_only_a_model_at_an_endpoint_gets_the_lenient_checker():
    tools = Tools(Model.at(STARTERS / "flipper"))
    assert FLIPPERS["prompted"](tools).least == FLIPPERS["reframe"](tools).least


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_headline_in_one_letter_case_is_read_with_capitals_and_keeps_its_case(flip_by, chat_server, case):
    assert flip_by(*[GOOD] * 4, headline=case(HEADLINE)).text == case(GOOD)
    assert f"Before: {HEADLINE}" in chat_server[3][0]["messages"][0]["content"]


def test_a_copy_and_a_declined_flip_have_no_chance_of_being_good(tools):
    good, copy, declined = good_chance(tools, "right", [HEADLINE] * 3, [GOOD, HEADLINE, ""])["good_chance"]
    assert good > 0.5 and copy == declined == 0


def test_reframe_uses_the_sides_terms_and_declines_what_has_no_framing(tools):
    requests = [
        Request("Court halts plan to deport illegal immigrants", "right", "left"),
        Request("How to bake a better sourdough loaf at home", None, "left"),
        Request("Cruz slams two homers as Twins beat Tigers", None, "left"),
    ]
    left, recipe, game = FLIPPERS["reframe"](tools)(requests)
    assert "illegal" not in left.text and "halts" in left.text and "immigrants" in left.text
    assert recipe == game == (None, NO_FRAMING)


def test_an_article_keeps_its_quotations_and_every_other_character(tools):
    quoted = "“We will deport illegal immigrants. Illegal immigrants must go,” Marsh said."
    quoted += "\n\nI will house illegal immigrants.\n\nWhitlow wrote:\n\nThe county will house illegal immigrants."
    quoted += "\n\nMarsh said that he opposes illegal immigrants. Illegal immigrants must go, according to Whitlow."
    quoted += "\n\nBy Ann Marsh, on illegal immigrants\n\nHer book is Lost: Illegal Immigrants and the county."
    text = f"The county met on Tuesday.\n\n  It will house illegal aliens at taxpayers' expense.\n{quoted}\n"
    flipped, (change,), _ = flip_article(text, Request(None, "right", "left"), FLIPPERS["reframe"](tools))
    assert "undocumented" in change.after and flipped == text.replace(change.before, change.after)
    assert flip_article(quoted, Request(None, None, "left"), FLIPPERS["reframe"](tools))[0] is None


def test_requests_that_make_no_sense_are_declined_with_the_cause(tools):
    requests = [Request(None, "left", "right"), Request("A", "center", None), Request("A", "left", "left")]
    outputs = FLIPPERS["copy"](tools)([*requests, Request("word " * 41, None, "left"), Request("A", "left", "right")])
    assert [output.text for output in outputs] == [None, None, None, None, "A"]
    for output, cause in zip(outputs, ["no headline", "give --to", "already", "40 words"], strict=False):
        assert cause in output.reason
