"""Give events to articles that have none, a stretch of days at a time."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from p3core.events.describe import describe
from p3core.events.encoder import DEFAULT_ENCODER, Encoder
from p3core.events.item import WINDOW_DAYS, Item
from p3core.records import Event


@dataclass(slots=True)
class Grouping:
    """The result of grouping: each article's event id, and the events that are new."""

    event_ids: dict[str, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    def found(self, members: Sequence[Item]) -> None:
        """Add a new event of `members`, which come most central first."""
        self.events.append(describe(members))
        self.event_ids.update((item.article_id, self.events[-1].key) for item in members)


class Grouper:
    """Reuse one Grouper for all the stretches of a run, because it caches the embeddings of recent days."""

    def __init__(self, encoder: str = DEFAULT_ENCODER) -> None:
        self.encoder = Encoder(encoder)
        self._kept: dict[int, dict[int, bytes]] = defaultdict(dict)  # day -> hash of an opening -> float16 vector

    def group(self, new: Sequence[Item], known: Sequence[Item] = (), until: dt.date | None = None) -> Grouping:
        """Put each `new` article in the event of some `known` articles, or in a new event.

        Articles dated after `until` are only context. They get an event if they share one with a new article dated up
        to that day, and are otherwise left for the next call. An article with no date or no words is an event of its
        own. The order of the rows does not matter.
        """
        grouping = Grouping()
        for item in sorted(new, key=lambda item: item.article_id):
            if not _is_comparable(item) and _is_due(item, until):
                grouping.found([item])
        event_of = {item.article_id: item.event_id for item in known if item.event_id}
        items = sorted(filter(_is_comparable, [*new, *known]), key=lambda item: (item.date, item.article_id))
        if not any(item.article_id not in event_of and _is_due(item, until) for item in items):
            return grouping

        from p3core.events.cluster import cluster  # brings in scikit-learn

        vectors = self._vectors(items)
        stored = sorted(set(event_of.values()))
        place = {event_id: number for number, event_id in enumerate(stored)}
        settled = np.array([place[event_of[item.article_id]] if item.article_id in event_of else -1 for item in items])
        clusters = defaultdict(list)
        for row, label in enumerate(cluster(items, vectors, settled, len(stored)).tolist()):
            if items[row].article_id not in event_of:
                clusters[label].append(row)
        for label, rows in clusters.items():
            if not _is_due(items[rows[0]], until):
                continue
            if label < len(stored):
                grouping.event_ids.update((items[row].article_id, stored[label]) for row in rows)
            else:
                centre = vectors[rows].mean(axis=0)
                by_centrality = np.argsort(-(vectors[rows] @ centre).round(5), kind="stable")
                grouping.found([items[rows[place]] for place in by_centrality])
        return grouping

    def _vectors(self, items: Sequence[Item]) -> np.ndarray:
        """The embeddings of `items`, which are in date order."""
        for day in [day for day in self._kept if day < items[0].day - 2 * WINDOW_DAYS]:
            del self._kept[day]
        keys = [(item.day, hash(item.opening)) for item in items]
        missing = {key: item.opening for key, item in zip(keys, items, strict=True) if key[1] not in self._kept[key[0]]}
        if missing:
            for (day, text), vector in zip(missing, self.encoder.embed(list(missing.values())), strict=True):
                self._kept[day][text] = vector.astype(np.float16).tobytes()
        packed = b"".join(self._kept[day][text] for day, text in keys)
        return np.frombuffer(packed, np.float16).reshape(len(items), -1).astype(np.float32)


def _is_comparable(item: Item) -> bool:
    return bool(item.date and item.opening)


def _is_due(item: Item, until: dt.date | None) -> bool:
    return item.date is None or until is None or item.date <= until
