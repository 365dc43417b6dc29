import json

import numpy as np
import pytest

from p3core.cards import STARTERS, Card, Model
from p3core.entailment import Entailment
from p3core.flip import FLIPPERS, lessons
from p3core.flip.article import flip_article
from p3core.flip.checked import NO_FRAMING
from p3core.flip.checker import Checker, Verdict
from p3core.flip.clues import Clues, clues_of
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import Request, Tools, usable
from p3core.flip.page import Page
from p3core.flip.terms import swaps
from p3core.language_model import LanguageModelSettings
from p3core.metrics.flips import good_flip
from p3core.selection import NO_ANSWER, first_fault
from tasks.settings import Settings

LEXICON = Lexicon.load(STARTERS / "flipper")
HEADLINE = "Whitlow says Marsh will not back 'living wage' plan for 40,000 workers in July"


@pytest.fixture(scope="module")
def tools():
    return Tools(Model.at(STARTERS / "flipper"))


def faults(flip, headline=HEADLINE):
    return [fault for gate in dict.fromkeys(Gates(headline, LEXICON).all()) if (fault := gate(flip))]


def test_a_rewording_that_keeps_the_facts_passes_in_any_letter_case():
    assert faults("Whitlow Claims Marsh Won't Back ‘Living Wage’ Mandate For 40000 Workers In July") == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Marsh", "Quillon", "adds the name 'quillon'"),
        (" in July", "", "drops the name 'july'"),
        ("Marsh", "Democrat Marsh", "adds the name 'democrat'"),
        ("40,000", "400,000", "number '400000'"),
        ("workers", "workers and two firms", "number '2'"),
        ("living wage", "job tax", "quotation 'job tax', 'living wage'"),
        ("workers", "so-called workers", "accusation 'so-called'"),
        ("Marsh", "corrupt Marsh", "accusation 'corrupt'"),
        ("workers", "workers workers", "repeats 'workers'"),
        ("July", "July, a move that unions fear could cost jobs", "new claim"),
        ("claims", "Says", "no new wording"),
    ],
)
def test_each_changed_fact_is_caught(old, new, fault):
    assert fault in faults(HEADLINE.replace("says", "claims").replace(old, new))[0]


def test_a_name_may_change_its_form_but_not_become_another():
    assert faults("Republicans attack Russian deal", "GOP opposes Russia deal") == []
    assert faults("Democrats attack Russia deal", "GOP opposes Russia deal")
    assert faults("Senate attacks Iraq deal", "Senate opposes Iran deal")


def test_numbers_may_not_swap_places():
    assert faults("Council passes the plan 4 to 5", "Council backs the plan 5 to 4") == ["reorders the numbers"]


@pytest.mark.parametrize(
    ("headline", "flip", "is_kept"),
    [
        ("Plan costs $5 million", "Plan costs €5 million", False),
        ("Plan costs $5bn", "Plan costs $5mn", False),
        ("Plan costs 5 million dollars", "Plan costs 5 million euros", False),
        ("2 dead, 5 hurt, 2 missing", "2 dead, 5 hurt, 5 missing", False),
        ("Growth is -2%", "Growth is 2%", False),
        ("Mayor gets 5 years", "Mayor gets 5 months", False),
        ("Mayor says 'yes', council says 'maybe'", "Mayor says 'maybe', council says 'yes'", False),
        ("Plan costs $5,000 for two years, up 3%", "Tax dollars pay $5000 for a 2-year plan, up 3 percent", True),
    ],
)
def test_currencies_units_signs_and_repeats_are_facts(headline, flip, is_kept):
    found = first_fault(flip, Gates(headline, LEXICON).on_facts())
    assert (found is None) == is_kept, found


def test_a_lexicon_tells_names_from_words_by_how_prose_writes_them():
    lexicon = Lexicon.learn(["We saw Stone throw a stone and then Stone did throw."] * 3)
    assert lexicon.names("Stone Did Throw A Zorp") == ["stone", "zorp"]


def test_only_pairs_that_state_the_same_facts_become_examples():
    left, right = "Senate approves the budget deal", "Senate passes the budget deal"
    entailment = Entailment(Settings().entailment_model)
    found = lessons.examples_from_pair(left, right, LEXICON, entailment)
    assert found == [(left, "right", right), (right, "left", left)]
    for other in ("Senate rejects the budget deal", "Senate passes the Quillon budget deal"):
        assert lessons.examples_from_pair(left, other, LEXICON, entailment) == []


@pytest.mark.parametrize(
    ("text", "to_side", "first"),
    [
        ("Police hold an undocumented immigrant.", "right", ["Police hold an illegal alien."]),
        ("Illegal aliens leave", "center", ["Unauthorized immigrants leave"]),
        ("Undocumented immigrants leave", "left", []),
    ],
)
def test_a_contested_term_gets_the_sides_wording_unless_it_has_it(text, to_side, first):
    assert swaps(text, to_side)[:1] == first


def test_a_stored_candidate_holds_none_of_its_headlines_words():
    headline, flip = "Council passes bag fee on Monday", "Council rams through bag tax on Monday"
    assert lessons.blanked(flip, headline) == "{0:1} rams through {2:3} tax {4:6}"
    assert lessons.filled(lessons.blanked(flip, headline), headline) == flip


def test_the_package_alone_can_teach_a_flipper_and_its_checker():
    taught = {each.headline for each in lessons.framed_examples([])}
    assert len(taught) > 4000 and not taught & {each.headline for each in lessons.held_out_examples()}
    answers = np.array([verdict for each in lessons.labelled_candidates([]) for verdict in each.answers.values()])
    assert len(answers) > 300 and (answers.mean(axis=0) > 0.2).all() and (answers.mean(axis=0) < 0.9).all()


def test_the_checker_learns_each_question_from_its_own_clues(tmp_path):
    values = np.random.default_rng(0).normal(5, 2, (400, 6)).astype(np.float32)
    clues, truth = [Clues(row[:2], row[2:].reshape(2, 2)) for row in values], values[:, [0, 1, 4]] > 5
    Checker.fit(clues[:300], [Verdict(*row) for row in truth[:300]]).save(tmp_path)
    assert ((np.array(Checker.load(tmp_path).verdicts(clues[300:])) > 0.5) == truth[300:]).mean() > 0.85


def test_the_packaged_checker_prefers_a_good_flip_to_each_kind_of_bad_one(tools):
    flips = [
        "Senate passes gun control bill after school shooting",
        "Senate passes gun control after bill school shooting",
        "Senate rejects gun control bill before school shooting",
        "Senate approves gun safety bill after school shooting",
    ]
    page = Page(tools.writer, "Senate passes gun safety bill after school shooting", "right")
    good, garbled, untrue, even = tools.checker.verdicts(clues_of(page, flips))
    assert good.natural > garbled.natural and good.facts > untrue.facts and good.leans > even.leans


def test_a_flipper_that_cannot_write_gives_way_to_the_starter(tmp_path):
    assert usable(Model(tmp_path, Card("flipper-1", "flipper", 1, {"base": "facebook/bart-base"}))).is_starter


def test_prompted_takes_the_answer_that_passes_and_says_why_none_does(tools, site, monkeypatch):
    for answer, expected in {
        '"Senate passes gun control bill"': ("Senate passes gun control bill", None),
        "Senate passes Pelosi's gun control bill": (None, "no candidate passed: the closest adds the name 'pelosi'"),
        "None.": (None, NO_FRAMING),
        "": (None, NO_ANSWER),
    }.items():
        url = site.serve("/v1/chat/completions", json.dumps({"choices": [{"message": {"content": answer}}]}))
        monkeypatch.setattr(tools, "language_model", LanguageModelSettings("writer", url))
        assert FLIPPERS["prompted"](tools)([Request("Senate passes gun safety bill", "left", "right")]) == [expected]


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
        Request("SENATE PASSES GUN SAFETY BILL", "left", "right"),
        Request("Cruz homers twice as Twins beat Tigers", None, "left"),
        Request("Der Senat verabschiedet am Abend ein neues Gesetz über Waffen", None, "left"),
    ]
    left, right, sport, german = FLIPPERS["reframe"](tools)(requests)
    assert "illegal" not in left.text and "SAFETY" not in right.text and right.text.isupper()
    assert faults(left.text, requests[0].headline) == []
    assert (sport, german) == ((None, NO_FRAMING), (None, "the headline is not in English"))


def test_requests_that_make_no_sense_are_declined_with_the_cause(tools):
    requests = [Request(None, "left", "right"), Request("A", "center", None), Request("A", "left", "left")]
    outputs = FLIPPERS["copy"](tools)([*requests, Request("word " * 41, None, "left"), Request("A", "left", "right")])
    assert [output.text for output in outputs] == [None, None, None, None, "A"]
    for output, cause in zip(outputs, ["no headline", "give --to", "already", "40 words"], strict=False):
        assert cause in output.reason


def test_the_automatic_figure_puts_a_flip_above_a_copy_a_changed_number_and_a_decline(tools):
    flips = ["Senate passes 2 gun control bills", "Senate passes 2 gun safety bills", "Senate passes 3 gun grabs", ""]
    good, *others = good_flip(tools, "right", [flips[1]] * 4, flips)["good_flip"]
    assert good > 0.2 and others == [0, 0, 0]
