"""Assigns splits without leakage: near-duplicates, and the articles of one event, get the same split."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from p3core.text.hashing import number

SPLITS = ("train", "validation", "test")
_BY_TENTH = ("train",) * 8 + ("validation", "test")

Links = tuple[NDArray[np.integer], NDArray[np.integer]]  # article index and key: those that share a key belong together


def assign_splits(
    ids: Sequence[str],
    fingerprints: Links,
    events: Links,
    duplicate_splits: Mapping[int, str],
    event_splits: Mapping[int, str],
) -> list[str]:
    """A split for each new article: a stored near-duplicate's, else its event's, else by hash.

    The two mappings give, by index in `ids`, the split of a stored near-duplicate and of a stored member of the
    same event. Where they disagree the near-duplicate wins, since shared text is the worse leak.
    """
    duplicates = _groups(len(ids), [fingerprints])
    settled = _spread(duplicates, duplicate_splits)
    related = _groups(len(ids), [fingerprints, events])
    inherited = _spread(related, settled) | _spread(related, event_splits) | settled
    by_hash: dict[int, str] = {}
    for index in sorted(range(len(ids)), key=ids.__getitem__):
        if related[index] not in by_hash:
            by_hash[related[index]] = _BY_TENTH[number("split", ids[index]) % 10]
    return [inherited.get(index) or by_hash[group] for index, group in enumerate(related)]


def _groups(count: int, kinds: list[Links]) -> list[int]:
    edges = []
    for articles, keys in kinds:
        order = np.argsort(keys)
        is_shared = keys[order][1:] == keys[order][:-1]
        edges.append([articles[order][1:][is_shared], articles[order][:-1][is_shared]])
    ends = np.concatenate(edges, axis=1)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(count, count))
    return connected_components(graph, directed=False)[1].tolist()


def _spread(groups: list[int], splits: Mapping[int, str]) -> dict[int, str]:
    """Give every member of a group the split that some members already have. If they differ, the earliest in SPLITS."""
    of_group = {groups[index]: splits[index] for index in sorted(splits, key=lambda i: -SPLITS.index(splits[i]))}
    return {index: of_group[group] for index, group in enumerate(groups) if group in of_group}
