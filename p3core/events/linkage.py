"""Average linkage on a sparse graph. Stored (`settled`) clusters can gain members, but never merge with each other."""

import heapq
from collections import Counter, defaultdict

import numpy as np


def link(
    labels: np.ndarray, settled: int, first: np.ndarray, second: np.ndarray, weights: np.ndarray, threshold: float
) -> np.ndarray:
    """Join the clusters in `labels`, best first, while the mean weight between two reaches `threshold`.

    Each edge is given once, and a pair with no edge weighs 0. Labels below `settled` are kept.
    """
    size = Counter(labels.tolist())
    total: dict[int, dict[int, float]] = defaultdict(dict)
    for a, b, weight in zip(labels[first].tolist(), labels[second].tolist(), weights.tolist(), strict=True):
        if a != b:
            total[a][b] = total[b][a] = total[a].get(b, 0) + weight

    def mean(a: int, b: int) -> float:
        return total[a].get(b, 0) / (size[a] * size[b])

    def offer(a: int, b: int) -> None:
        if max(a, b) >= settled and mean(a, b) >= threshold:
            heapq.heappush(queue, (-mean(a, b), min(a, b), max(a, b)))

    queue: list[tuple[float, int, int]] = []
    for a, others in total.items():
        for b in others:
            if a < b:
                offer(a, b)
    parent = np.arange(labels.max() + 1)
    while queue:
        score, a, b = heapq.heappop(queue)
        if a not in total or b not in total or mean(a, b) != -score:  # a cluster has changed since it was queued
            continue
        parent[b] = a
        size[a] += size[b]
        for other, weight in total.pop(b).items():
            del total[other][b]
            if other != a:
                total[a][other] = total[other][a] = total[a].get(other, 0) + weight
        for other in total[a]:
            offer(a, other)
    for label in range(len(parent)):  # a parent is lower than its child, so it is already resolved
        parent[label] = parent[parent[label]]
    return parent[labels]
