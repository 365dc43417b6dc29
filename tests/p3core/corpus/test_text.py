import re

from hypothesis import given
from hypothesis import strategies as st

from p3core.corpus.fingerprints import fingerprint, fingerprint_each, is_among, pooled
from p3core.corpus.prose import paragraphs, sentences
from p3core.corpus.words import hash_each, hash_words
from tests.news import ARTICLE, prose


def keys(text, headline=""):
    return fingerprint(hash_words(headline), hash_words(text)).tolist()


def test_word_hashes_never_change():
    assert hash_words("The “U.S.”—café, internationalization!").tolist() == [
        4124748164,
        1608852520,
        4113683492,
        3743218368,
        1300276206,
    ]


@given(st.text("abAB1 .,\n\0’—é", max_size=60))
def test_a_word_has_one_hash_wherever_it_stands(text):
    words = re.findall("[ab1é]+", text.lower())
    assert hash_words(text).tolist() == [hash_words(word)[0] for word in words]


def test_near_duplicates_and_excerpts_share_a_fingerprint_and_other_texts_none():
    text = prose(1, sentences=40)
    pool = pooled([keys(text, "Six words make up this headline")])
    kin = [
        keys(f"Photo: a caption. {text} Subscribe today."),
        keys(text[:300]),
        keys("x", "six words make up this HEADLINE"),
    ]
    assert is_among(kin, pool).all()
    assert not is_among([keys(f"{prose(n, sentences=40)} {text[-100:]}") for n in range(2, 200)], pool).any()


def test_furniture_and_datelines_are_not_prose():
    assert len(paragraphs(ARTICLE)) == 4
    assert paragraphs("NEW YORK/WASHINGTON (Reuters) - The vote failed.\n\nBy Ann Lee\n\n(Reporting by Ann Lee.)") == [
        "The vote failed."
    ]
    assert paragraphs("Council raises the wage") == ["Council raises the wage"]


def test_sentences_survive_abbreviations_and_wrapping_and_lose_a_cut_off_end():
    text = "U.S. Sen. Ann Lee, R-Ky., met\nGov. Bo Park on Jan. 6 at noon. They\nagreed. Later they went to..."
    assert sentences(text) == ["U.S. Sen. Ann Lee, R-Ky., met Gov. Bo Park on Jan. 6 at noon.", "They agreed."]


def test_prose_whose_lines_end_no_sentence_is_not_lost_to_one_that_does():
    points = [f"Point number {n} of the plan" for n in range(20)]
    assert len(paragraphs("\n\n".join([*points, "That is all."]))) == 21


@given(st.lists(st.text("ab é’.", max_size=200), min_size=1, max_size=4))
def test_texts_that_are_hashed_together_give_what_each_gives_alone(texts):
    hashed = hash_each(texts)
    assert [words.tolist() for words in hashed] == [hash_words(text).tolist() for text in texts]
    together = fingerprint_each(hashed[::-1], hashed)
    assert [keys.tolist() for keys in together] == [keys.tolist() for keys in map(fingerprint, hashed[::-1], hashed)]
