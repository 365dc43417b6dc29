"""Event grouping for articles that have no event. docs/corpus.md gives the method and its limits."""

from p3core.events.encoder import DEFAULT_ENCODER
from p3core.events.grouper import Grouper, Grouping
from p3core.events.item import LEAD_CHARS, PART_ARTICLES, STORY_DAYS, WINDOW_DAYS, Item
from p3core.events.stretches import Stretch, stretches

__all__ = [
    "DEFAULT_ENCODER",
    "LEAD_CHARS",
    "PART_ARTICLES",
    "STORY_DAYS",
    "WINDOW_DAYS",
    "Grouper",
    "Grouping",
    "Item",
    "Stretch",
    "stretches",
]
