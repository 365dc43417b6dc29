import pytest

from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.inference.selection import first_fault
from p3core.training.cards import STARTERS

LEXICON = Lexicon.load(STARTERS / "flipper")
HEADLINE = "Whitlow says Marsh will not back 'living wage' plan for 40,000 workers in July"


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
        ("workers", "so-called workers", "accusation 'so-called'"),
        ("Marsh", "corrupt Marsh", "accusation 'corrupt'"),
        ("July", "July, a move that the unions had asked for all year", "room for a new claim"),
        ("claims", "Says", "no new wording"),
        ("plan", "plan\ufffd", "broken character"),
    ],
)
def test_each_changed_fact_is_caught(old, new, fault):
    (found,) = faults(HEADLINE.replace("says", "claims").replace(old, new))
    assert fault in found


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
    found = first_fault(flip, Gates(headline, LEXICON).on_facts())
    assert (found is None) == is_kept, found


def test_a_lexicon_tells_names_from_words_by_how_prose_writes_them():
    lexicon = Lexicon.learn(["We saw Stone throw a stone and then Stone did throw."] * 3)
    assert lexicon.names("Stone Did Throw A Zorp") == ["stone", "zorp"]


def test_a_party_may_be_named_but_not_dropped_or_swapped():
    assert faults("Senate passes gun bill as Democrats play politics", "Senate passes gun bill") == []
    assert faults("Republicans ram through gun bill", "Democrats pass gun bill") == [
        "adds or drops the name 'democrats'"
    ]


def test_a_death_is_neither_dropped_nor_commented_on():
    headline = "Migrant dies at border station"
    assert faults("Illegal immigrant dies at border station", headline) == []
    assert faults("Illegal immigrant stays at border station", headline) == ["drops the word 'dies'"]
    assert faults(f"{headline} in a win for taxpayers", headline) == ["comments on a death"]
    assert faults("House repeals estate tax in a gift to the rich", "House repeals death tax") == []


@pytest.mark.parametrize(
    ("headline", "flip", "fault"),
    [
        ("Marsh signs crime bill", "Criminal Marsh signs crime bill", "accusation 'criminal'"),
        ("Marsh condemns terror attack", "Terrorist Marsh condemns terror attack", "accusation 'terrorist'"),
        ("Marsh names a judge", "Marsh illegally names a judge", "accusation 'illegally'"),
        ("Lawmakers block gun bill", "Democrats block gun bill", "a party in the place"),
        ("Senator blocks gun bill", "Communist senator blocks gun bill", "name 'communist'"),
        ("Senate passes the gun bill", "Senate passes gun bill", "no new wording"),
    ],
)
def test_a_flip_accuses_nobody_and_changes_more_than_a_small_word(headline, flip, fault):
    assert any(fault in found for found in faults(flip, headline))
