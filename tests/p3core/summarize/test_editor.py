import pytest

from p3core.summarize.editor import Editor
from p3core.summarize.wording import Wording

INTRODUCTIONS = [
    "Former Gov. Dana Quill spoke on Monday, and Glen Marsh said little.",
    "Ann Reed said one thing and Tom Reed said another, near the Harrow Bridge.",
]


def editor(*parts):
    return Editor(list(map(Wording, [*INTRODUCTIONS, *parts])))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("But Quill, however, lost.", "Former Gov. Dana Quill lost."),
        (
            "Voters chose Mr. Marsh over Quill's friends.",
            "Voters chose Glen Marsh over former Gov. Dana Quill's friends.",
        ),
        ("Voters chose Glen “Smiley” Marsh.", None),
        ("Voters chose Reed.", None),  # which one?
        ("Voters blame the Quill administration for Bridge tolls.", None),
        ("Voters shouted “Quill must go” all day.", None),
    ],
)
def test_a_surname_gets_its_full_name_only_where_that_is_certain(sentence, expected):
    assert editor(sentence).edited(2, "", False) == (expected or sentence)


@pytest.mark.parametrize(
    ("before", "sentence", "expected"),
    [
        (
            "Ida Voss, an economist at Harrow College, said little.",
            "Prices will rise, Voss said.",
            "Prices will rise, Ida Voss, an economist at Harrow College, said.",
        ),
        (
            "The Harrow Farm Bureau (HFB) met.",
            "The HFB backs the HFB plan.",
            "The Harrow Farm Bureau (HFB) backs the HFB plan.",
        ),
        ("Harrow Farms (HFB) met.", "The HFB backs it.", None),
        ("President Hale spoke, and Mary Hale said nothing.", "Hale signed it.", None),
        ("Shares fell.", "Harrow Corp HRW, -0.05% said so , and left .", "Harrow Corp said so, and left."),
    ],
)
def test_people_and_abbreviations_are_introduced_as_the_article_has_them(before, sentence, expected):
    assert editor(before, sentence).edited(3, "", False) == (expected or sentence)


def test_a_name_is_introduced_once_and_a_connective_stays_beside_what_it_connects():
    assert editor("But Quill lost.").edited(2, "Dana Quill ran.", True) == "But Quill lost."


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("Marsh said that prices would rise.", "“It will hurt,” Glen Marsh said."),
        ("Marsh said that Quill was wrong.", None),
        ("Jo Doe, a friend of Marsh, disagreed.", None),
        ("A friend of Marsh disagreed.", None),
    ],
)
def test_a_pronoun_gets_a_name_only_where_no_other_person_could_be_meant(before, expected):
    sentence = "“It will hurt,” he said."
    assert editor(before, sentence).edited(3, "", False) == (expected or sentence)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The tax is wrong.", "The author argues that the tax is wrong."),
        ("Quill is wrong.", "The author argues that Quill is wrong."),
        ("Taxes are wrong.", "Taxes are wrong, the author argues."),
        ('I call it "theft" now.', "The author writes: “I call it ‘theft’ now.”"),
        ("Is the tax wrong?", "Is the tax wrong?"),
    ],
)
def test_a_claim_is_given_to_its_author_in_a_form_that_fits_it(sentence, expected):
    assert editor().attributed(sentence, True) == expected


def test_words_that_are_added_to_a_quoted_sentence_stand_in_brackets():
    own = editor("But I think Quill is wrong.")
    assert own.bracketed(2, own.edited(2, "", False)) == "I think [former Gov. Dana] Quill is wrong."
