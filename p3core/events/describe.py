"""The id, title, date and source's topic of a new event."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

import xxhash

from p3core.events.item import Item
from p3core.records import Event


def describe(members: Sequence[Item]) -> Event:
    """The event for `members`, which are ordered most central first. Its id and date come from the earliest one."""
    founder = min(members, key=lambda item: (item.day, item.article_id))
    title = next((item.head for item in members if item.head), None) or shorten(members[0].lead, 120, placeholder="…")
    topics = Counter(item.topic for item in members if item.topic)
    return Event(
        key=xxhash.xxh3_64_hexdigest(f"event of {founder.article_id}".encode()),
        title=title or None,
        topic=topics.most_common(1)[0][0] if topics else None,
        date=founder.date,
    )
