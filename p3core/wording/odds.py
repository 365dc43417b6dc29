"""Weighted log-odds with an informative Dirichlet prior: Monroe, Colaresi and Quinn 2008, section 3.5.1."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def z_scores(left: Array, right: Array, n_left: float, n_right: float, prior: Array, n_prior: float) -> Array:
    """For each term, how many standard errors more the right uses it than the left (their equations 16, 20 and 22).

    `left`, `right` and `prior` count each term, out of `n_left`, `n_right` and `n_prior` uses of all terms.
    """
    log_odds = [np.log((y + prior) / (n + n_prior - y - prior)) for y, n in ((left, n_left), (right, n_right))]
    return (log_odds[1] - log_odds[0]) / np.sqrt(1 / (left + prior) + 1 / (right + prior))
