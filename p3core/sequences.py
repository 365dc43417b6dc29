"""Cutting things into batches, and taking them from several groups in turn."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, zip_longest
from typing import Any, TypeVar

T = TypeVar("T")


def in_batches(things: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(things)
    while batch := list(islice(rest, size)):
        yield batch


def in_turn(groups: Mapping[Any, list[T]]) -> list[T]:
    """Each group's first, in the order of their keys, then each one's second, and so on."""
    turns = zip_longest(*(groups[key] for key in sorted(groups)))
    return [each for turn in turns for each in turn if each is not None]
