from p3core.inference.selection import select

GATES = [lambda text: "is long" if len(text) > 3 else None, lambda text: "has x" if "x" in text else None]


def test_the_best_candidate_that_passes_wins():
    assert select(["a", "b", "xx", "long", ""], [1, 2, 3, 4, 5], GATES) == ("b", None)


def test_without_one_the_reason_is_the_closest_candidates():
    assert select(["long", "x"], [2, 1], GATES) == (None, "no candidate passed: the closest has x")
