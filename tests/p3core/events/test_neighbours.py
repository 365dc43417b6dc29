import numpy as np

from p3core.events.neighbours import MAX_COMPARED, blocks


def test_on_a_huge_day_each_article_meets_a_bounded_number_of_others_with_its_twin_among_them():
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(10_000, 32)), 2, axis=0) + rng.normal(scale=0.2, size=(20_000, 32))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    everyone = np.arange(len(vectors))
    found = list(blocks(vectors, everyone, everyone))
    assert sorted(np.concatenate([rows for rows, _ in found])) == everyone.tolist()
    assert max(len(columns) for _, columns in found) == MAX_COMPARED
    assert np.concatenate([np.isin(rows ^ 1, columns) for rows, columns in found]).mean() > 0.95
