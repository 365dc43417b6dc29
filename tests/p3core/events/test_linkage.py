import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from p3core.events.linkage import link
from scripts.fitting.event_trials import pairwise_scores


def test_it_agrees_with_dense_average_linkage():
    first, second = np.triu_indices(60, 1)
    weights = np.random.default_rng(0).random(len(first)) ** 4
    weights[weights < 0.05] = 0
    expected = fcluster(linkage(1 - weights, "average"), 0.6, "distance")
    edge = weights > 0
    found = link(np.arange(60), 0, first[edge], second[edge], weights[edge], 0.4)
    assert 5 < len(set(found)) < 40
    assert pairwise_scores(expected.tolist(), found.tolist()) == (1, 1, 1)


def test_settled_clusters_gain_members_but_stay_apart():
    first, second, weights = np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([1.0, 0.8, 0.9])
    assert link(np.arange(3), 2, first, second, weights, 0.4).tolist() == [0, 1, 1]
