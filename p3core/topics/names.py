"""The list of topics, and what sources call them."""

import re
import tomllib
from pathlib import Path

from p3core.training.cards import STARTERS

STARTER = STARTERS / "topics"
LISTED = tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8"))
TOPICS = tuple(LISTED)
OTHER = "Other"  # for an article in which the model knows too few words
BROAD = "Politics"  # sources file anything from Washington under it

_TOPIC_OF = {name: topic for topic, listed in LISTED.items() for name in listed["names"]}


def topic_named(name: str | None) -> str | None:
    """The topic that a source's name stands for, as "gun_control_and_gun_rights" does for Guns."""
    return _TOPIC_OF.get(" ".join(re.findall(r"[\w']+", (name or "").lower().replace("_", " ").replace("&", "and"))))


def listed_topic(name: str) -> str | None:
    """The topic of exactly this name, in any letter case."""
    return {topic.lower(): topic for topic in (*TOPICS, OTHER)}.get(name.lower())
