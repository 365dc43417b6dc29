"""Tests of grouping, made from a dump whose events are known. An item's `event_id` is the truth here."""

import datetime as dt
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from p3core.events.item import Item
from p3core.records import Article

Story = list[Item]  # the articles of one true event


def read_stories(path: Path) -> list[Story]:
    """The dump's dated events, oldest first. Article ids are hashes, so that they tell nothing of the event."""
    from p3core.dumps import read_dump

    stories = defaultdict(list)
    for number, row in enumerate(read_dump(str(path))):
        if isinstance(row, Article) and row.event and (date := row.event.date or row.date):
            article_id = xxhash.xxh3_64_hexdigest(f"{number} {row.headline}".encode())
            stories[row.event.key].append(
                Item(article_id, date, row.headline, row.text, row.outlet, None, row.event.key)
            )
    return sorted(stories.values(), key=lambda story: str(story[0].date))


def is_for_tuning(story: Story) -> bool:
    """True for half of the events."""
    return xxhash.xxh3_64_intdigest(str(story[0].event_id).encode()) % 2 == 0


def crowded(stories: Sequence[Story], per_day: int, rng: random.Random | None = None) -> list[Story]:
    """`per_day` events moved onto each day: consecutive ones, or with `rng` random ones."""
    stories = rng.sample(stories, len(stories)) if rng else stories
    return [
        [replace(item, date=dt.date(2020, 1, 1) + dt.timedelta(number // per_day)) for item in story]
        for number, story in enumerate(stories)
    ]


def thinned(stories: Sequence[Story], rng: random.Random) -> list[Story]:
    """Half of the events cut to a lone article, and a quarter to two."""
    return [rng.sample(story, min(len(story), rng.choice([1, 1, 2, len(story)]))) for story in stories]


def enlarged(stories: Sequence[Story], rng: random.Random, share: float) -> list[Story]:
    """A `share` of the events that have full texts, grown to at most 30 articles.

    An added article is a later passage of a member, under a member's headline with a third of its words dropped.
    """
    grown = []
    for story in stories:
        passages = [(item, start) for item in story for start in range(500, min(len(item.text or ""), 5500) - 500, 500)]
        added = []
        if len(passages) >= 9 and rng.random() < share:
            for item, start in rng.sample(passages, min(len(passages), rng.randint(5, 27))):
                headline = " ".join(word for word in rng.choice(story).head.split() if rng.random() > 1 / 3)
                text, outlet = (item.text or "")[start : start + 500], f"outlet {rng.randrange(20)}"
                added.append(
                    replace(item, article_id=rng.randbytes(8).hex(), headline=headline, text=text, outlet=outlet)
                )
        grown.append(story + added)
    return grown


def shuffled(stories: Sequence[Story], rng: random.Random, days: int = 1) -> list[Item]:
    """The articles in random order, each date moved by up to `days`."""
    items = [
        replace(item, date=item.date + dt.timedelta(rng.randint(-days, days)))
        for story in stories
        for item in story
        if item.date
    ]
    return rng.sample(items, len(items))


def pairwise_scores(truth: Sequence[Hashable], found: Sequence[Hashable]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the pairs of articles that are put in one event."""
    right, proposed, wanted = _pairs(zip(truth, found, strict=True)), _pairs(found), _pairs(truth)
    return right / max(proposed, 1), right / max(wanted, 1), 2 * right / max(proposed + wanted, 1)


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())
