"""A graph of the likely pairs, in which each pair's probability is revised using those of the nearby pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.special import logit
from sklearn.preprocessing import normalize

from p3core.events.item import Item
from p3core.events.neighbours import Neighbours
from p3core.events.networks import Network
from p3core.events.pairs import Pairs
from p3core.events.terms import windows

_NEGLIGIBLE = 0.02
_UNDECIDED = 10  # smoothing for small windows: imaginary articles whose best match has probability 0.5


@dataclass(frozen=True)
class Graph:
    first: np.ndarray  # (pairs,): rows of articles
    second: np.ndarray
    chance: np.ndarray
    similarity: np.ndarray  # (pairs, 2): blend and embedding
    days: np.ndarray  # (articles,)
    crowd: np.ndarray  # (articles,): how many each was compared with
    is_compared: np.ndarray  # (articles,): false for copies

    @classmethod
    def of(cls, items: Sequence[Item], neighbours: Neighbours, pairs: Iterable[Pairs], network: Network) -> "Graph":
        """The graph of those `pairs` to which `network` gives more than a negligible probability."""
        edges = [(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty((0, 2)))]
        for first, second, features in pairs:
            chance = network.chance(features)
            likely = chance > _NEGLIGIBLE
            edges.append((first[likely], second[likely], chance[likely], features[likely, :2]))
        first, second, chance, similarity = map(np.concatenate, zip(*edges, strict=True))
        days = np.array([item.day for item in items])
        return cls(first, second, chance, similarity, days, neighbours.crowd, neighbours.rows[:, 0] >= 0)

    def revised(self, network: Network) -> "Graph":
        return replace(self, chance=network.chance(self.features())) if len(self.chance) else self

    def features(self) -> np.ndarray:
        """For each pair: support from shared neighbours, competing matches, and how common matches are nearby."""
        a, b, count = self.first, self.second, len(self.days)
        weight = np.where(self.chance > _NEGLIGIBLE, self.chance, 0)
        links = csr_array((np.r_[weight, weight], (np.r_[a, b], np.r_[b, a])), shape=(count, count))
        circles = normalize(links + eye_array(count, format="csr"))
        total, best = links.sum(axis=1), links.max(axis=1).toarray()
        shared = links[a].multiply(links[b]).sum(axis=1)

        # Most articles of a sparse dump are alone, so there the nearest article is seldom of the same event.
        company = np.empty(count)
        for day, window in windows(self.days):
            company[day] = (best[window].sum() + _UNDECIDED / 2) / (self.is_compared[window].sum() + _UNDECIDED)

        return np.column_stack(
            [
                self.chance,
                logit(self.chance.clip(1e-4, 1 - 1e-4)),
                self.similarity,
                circles[a].multiply(circles[b]).sum(axis=1),
                np.log1p(shared),
                shared / (np.minimum(total[a], total[b]) - weight + 0.1),
                np.sort(np.c_[best[a], best[b]]),
                np.log1p(np.sort(np.c_[total[a], total[b]])),
                np.log(self.crowd[a] * self.crowd[b]),
                company[a] + company[b],
            ]
        )
