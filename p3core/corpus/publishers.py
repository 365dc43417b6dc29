"""Publishers: what is held out to test a model on outlets that it never saw."""

from functools import cache

from p3core.corpus.outlets import Outlets
from p3core.text.hashing import number


def publisher(outlet: str | None, url: str | None) -> str | None:
    """Who runs the article's site. Its desks and columnists are outlets of their own, but share its house style."""
    name = _packaged().resolve(None, url) or outlet
    return name and name.partition(" (")[0]


def is_test_publisher(name: str | None) -> bool:
    """Whether the publisher is in the held-out quarter, by a fixed hash. Never tune a model or setting on these."""
    return name is not None and number("test publisher", name) % 4 == 0


@cache
def _packaged() -> Outlets:
    return Outlets()
