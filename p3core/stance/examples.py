"""Labelled articles, as every kind of stance model trains on them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from p3core.corpus.outlets import Outlets
from p3core.corpus.prose import paragraphs, split_sentences

OUTLET_ARTICLES = 10  # an outlet with this many articles has its name masked
WINDOW_SENTENCES = 3  # as long as a summary


class Example(NamedTuple):
    headline: str | None
    text: str
    outlet: str | None
    side: str


def outlet_names(examples: Iterable[Example] = ()) -> list[str]:
    """The names to mask: the packaged outlets' and the examples' own."""
    outlets = Counter(example.outlet for example in examples)
    own = [name for name, count in outlets.items() if name and count >= OUTLET_ARTICLES]
    packaged = [name for outlet in Outlets() for name in (outlet.name, *outlet.aliases)]
    return sorted({name.partition(" (")[0] for name in (*own, *packaged)})


def window(parts: Sequence[str]) -> str:
    """The first sentences of these paragraphs."""
    return " ".join(islice((sentence for part in parts for sentence in split_sentences(part)), WINDOW_SENTENCES))


def segments(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """The examples at each length that a model must read."""
    return {
        "article": list(examples),
        "lead": [each._replace(text=window(paragraphs(each.text))) for each in examples],
        "headline": [each._replace(text=each.headline) for each in examples if each.headline],
    }
