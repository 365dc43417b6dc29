import numpy as np
import pytest

from p3core.analysis import svm
from p3core.analysis.granularity import accuracies, document, source_weights
from p3core.corpus.words import hash_words
from tests.news import prose


def documents(name, count, side, source=None, wording=None, sentences=12):
    return [document(prose((name, n, side), wording, sentences), side, source) for n in range(count)]


def both_sides(name, count, is_slanted=True, **options):
    return [
        each
        for side in ("left", "right")
        for each in documents(name, count, side, side, side if is_slanted else None, **options)
    ]


def measure(train, test, by_source=False):
    found = accuracies(train, test, by_source=by_source)
    return {(each["method"], each["segment"], each["is_normalised"]): each for each in found}


def test_slant_is_found_and_is_harder_to_find_in_a_sentence():
    found = measure(both_sides("train", 20), both_sides("test", 20))
    assert len(found) == 12 and {each["n"] for each in found.values()} == {40}
    assert found["svm", "article", False]["value"] == found["svm", "paragraph", False]["value"] == 1
    assert 0.75 < found["svm", "sentence", False]["ci_low"] < found["svm", "sentence", False]["ci_high"] < 1
    assert found["majority", "sentence", False]["value"] == 0.5


def test_texts_without_slant_score_as_chance():
    found = measure(both_sides("train", 20, False), both_sides("test", 50, False))
    assert all(0.35 < each["value"] < 0.65 for each in found.values())


def test_normalising_keeps_a_large_source_from_hiding_a_small_one():
    large = documents("large", 18, "left", "large", "left") + documents("right", 20, "right", "right", "right")
    found = measure(both_sides("train", 20), large + documents("small", 2, "left", "small", "right"))
    assert found["svm", "article", False]["value"] == pytest.approx(0.95)
    assert found["svm", "article", True]["value"] == pytest.approx(0.75)


def test_only_the_ten_commonest_sources_of_a_side_are_weighted_up():
    sources = ["large"] * 6 + [f"small {n}" for n in range(9)] * 2 + ["eleventh", "large"]
    weights = source_weights(np.arange(26) == 25, sources)
    assert weights[:25] / weights[0] == pytest.approx([1] * 6 + [3] * 18 + [1])
    assert (weights[:25].sum(), weights[25]) == pytest.approx((25, 1))


def test_two_sources_say_nothing_of_sources_at_large():
    found = measure(both_sides("train", 10), both_sides("test", 10), by_source=True)
    assert {(each["ci_low"], each["ci_high"]) for each in found.values()} == {(0, 1)}


def test_a_length_with_too_few_articles_is_left_out():
    short = measure(both_sides("train", 10, sentences=9), both_sides("test", 2))
    assert {segment for _, segment, _ in short} == {"article", "sentence"}
    assert measure(both_sides("train", 9), both_sides("test", 2)) == {}
    assert measure(both_sides("train", 10), [*documents("test", 5, "left"), document("", "right", None)]) == {}
    assert measure([], []) == {}


def test_features_are_runs_within_one_segment_that_two_training_segments_have():
    train, test = ([hash_words(text) for text in texts] for texts in (["a b c", "a b c", "d"], ["a", "b c", "d d"]))
    known, new = svm.features(train, test)
    assert known.shape == (3, 6)  # a, b, c, a b, b c, a b c
    assert (new.toarray() > 0).sum(axis=1).tolist() == [1, 3, 0]
    assert svm.features(train[1:], test) is None
