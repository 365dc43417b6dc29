import numpy as np
import pytest
from scipy.stats import binomtest

from p3core.analysis.discriminativeness import word_ratios


def by_word(*arguments, **options):
    return {each.word: each for each in word_ratios(*arguments, **options)}


def test_a_ratio_is_of_shares_of_all_words_and_has_wilsons_interval():
    found = word_ratios(["tax the the the"] * 10, ["tax the"] * 30)
    assert [(each.word, each.left_count, each.right_count) for each in found] == [("tax", 10, 30), ("the", 30, 30)]
    assert [each.ratio for each in found] == pytest.approx([(30 / 60) / (10 / 40), (30 / 60) / (30 / 40)])
    wilson = binomtest(30, 40).proportion_ci(method="wilson")
    assert [found[0].ci_low, found[0].ci_high] == pytest.approx([p / (1 - p) * 40 / 60 for p in wilson])


def test_swapping_the_classes_inverts_the_ratio_and_its_interval():
    one, other = ["tax tax the", "the"] * 10, ["tax the cut"] * 30
    there, back = by_word(one, other)["tax"], by_word(other, one)["tax"]
    assert (there.ratio, there.ci_low, there.ci_high) == pytest.approx(
        (1 / back.ratio, 1 / back.ci_high, 1 / back.ci_low)
    )


def test_a_word_of_one_class_only_has_a_finite_ratio_that_is_clearly_not_one():
    found = by_word(["the the the"] * 40, ["the the the"] * 20 + ["gem gem gem"] * 20)["gem"]
    assert (found.left_count, found.right_count, found.ratio) == (0, 60, pytest.approx(120))
    assert 5 < found.ci_low < found.ratio < found.ci_high < np.inf


def test_uses_that_bunch_in_few_texts_widen_the_interval():
    left = ["spread bunched"] * 20 + ["the the"] * 20
    found = by_word(left, ["spread " + "the " * 20] * 38 + ["spread " + "bunched " * 20] * 2)
    assert found["spread"].ratio == found["bunched"].ratio
    assert found["bunched"].ci_low < found["spread"].ci_low / 2


def test_intervals_cover_the_true_ratio_of_bursty_words():
    chance, words = np.random.default_rng(0), [a + b for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmno"]
    rates = np.repeat([[0.2, 0.4], [0.4, 0.2]], 150, axis=1)  # [classes, words]
    left, right = (
        [" ".join(np.repeat(words, chance.poisson(chance.gamma(0.2, rate / 0.2)))) for _ in range(300)]
        for rate in rates
    )
    found = by_word(left, right)
    covered = [found[w].ci_low < true < found[w].ci_high for w, true in zip(words, rates[1] / rates[0], strict=True)]
    assert 0.91 < np.mean(covered) < 0.99


def test_rare_words_and_words_of_few_texts_are_left_out():
    left, right = ["the rare"] * 19, ["the " + "loud " * 9] * 4
    assert by_word(left, right).keys() == {"the"}
    assert by_word(left, right, min_count=19, min_texts=4).keys() == {"the", "rare", "loud"}


def test_words_lose_case_punctuation_and_possessives_and_addresses_are_no_words():
    text = "“Don’t,” the N.S.A.’s far-right café said: Maduro's 2018 @desk https://a.example/b news.com"
    found = by_word([text], ["Maduro"], min_count=1, min_texts=1)
    assert found.keys() == {"don't", "the", "n.s.a", "far-right", "café", "said", "maduro"}
    assert (found["maduro"].left_count, found["maduro"].right_count) == (1, 1)


def test_house_style_shows_in_the_share_of_one_outlet():
    found = by_word(["mr the"] * 5, ["mr the"] * 15 + ["the"] * 10, ["a"] * 5 + ["b"] * 15 + ["c"] * 10)["mr"]
    assert (found.n_texts, found.n_outlets, found.top_outlet_share) == (20, 2, 0.75)
    with pytest.raises(ValueError, match="1 outlets were given for 2 texts"):
        word_ratios(["a"], ["b"], ["a"])


@pytest.mark.parametrize(("left", "right"), [([], []), (["tax"] * 30, []), (["tax"] * 30, ["", "12"]), ([""], [""])])
def test_a_class_without_words_gives_no_ratios(left, right):
    assert word_ratios(left, right) == []
