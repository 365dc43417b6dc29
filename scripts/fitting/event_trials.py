"""Tests of grouping, made from a dump whose events are known. An item's `event_id` is the truth here."""

import datetime as dt
import random
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import xxhash

from p3core.events.item import LEAD_CHARS, Item
from p3core.records import Article

Story = list[Item]  # the articles of one true event
Truth = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # of pairs: is one event, is known
APART_DAYS = 4  # articles that were published this far apart are taken to cover different events
_NEAR_DAYS = 14
_SENTENCE = re.compile(r"[A-Z][^.!?]{50,}[.!?]")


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


def read_strangers(path: Path, stories: Sequence[Story]) -> list[Item]:
    """The dated articles of a dump without events, oldest first, less those that `stories` have too."""
    from p3core.dumps import read_dump

    seen = {item.head for story in stories for item in story}
    items = (
        Item(f"stranger {number}", row.date, row.headline, (row.text or "")[:LEAD_CHARS], row.outlet)
        for number, row in enumerate(read_dump(str(path)))
        if isinstance(row, Article) and row.date
    )
    return sorted((item for item in items if item.head not in seen), key=lambda item: item.day)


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


def retold(stories: Sequence[Story], rng: random.Random) -> list[Story]:
    """Each event that has full texts, grown by up to four short articles a member, in words of their own.

    Unlike those of `enlarged`, they are no more alike than real articles of one event are. Each is two sentences from
    early in a member: the start of one as its headline, and the other as its text.
    """
    grown = []
    for story in stories:
        grown.append(list(story))
        openings = [_SENTENCE.findall(item.text or "")[1:9] for item in story]
        if all(len(sentences) == 8 for sentences in openings):
            told = [pair for sentences in openings for pair in zip(sentences[::2], sentences[1::2], strict=True)]
            for first, second in rng.sample(told, rng.randint(1, len(told))):
                words = [word for word in rng.choice(story).head.split() if rng.random() < 1 / 3] + first.split()
                name = rng.randbytes(8).hex()
                grown[-1].append(
                    replace(story[0], article_id=name, headline=" ".join(words[:12]), text=second, outlet=name)
                )
    return grown


def clipped(stories: Sequence[Story], rng: random.Random) -> list[Story]:
    """Each text cut to a line or two or to nothing, as in feeds."""
    return [[replace(item, text=item.lead[: rng.choice([0, 100, 200])]) for item in story] for story in stories]


def among(stories: Sequence[Story], strangers: Sequence[Item], count: int, rng: random.Random) -> list[Story]:
    """Each event, then `count` strangers as lone articles. An event with too few strangers of its time is left out.

    They are of the weeks around it, so on its subjects, but not of its days. Each is cut to the length of a member,
    or length would give it away. A stranger's `event_id` is None: it may share an event with others of its own days.
    """
    days = [item.day for item in strangers]
    mixed, used = [], set[int]()
    for story in stories:
        day = story[0].day
        near = range(bisect_left(days, day - _NEAR_DAYS), bisect_left(days, day + _NEAR_DAYS + 1))
        free = [row for row in near if abs(days[row] - day) >= APART_DAYS and row not in used]
        if len(free) >= count:
            used.update(rows := rng.sample(free, count))
            lone = [replace(strangers[row], text=strangers[row].lead[: len(rng.choice(story).lead)]) for row in rows]
            mixed += [story, *([item] for item in lone)]
    return mixed


def truth_of(items: Sequence[Item], originals: Sequence[Item]) -> Truth:
    """Labels pairs of rows of `items`. `originals` have the dates on which events and strangers were published."""
    published = {item.event_id or item.article_id: item.day for item in originals}
    keys = [item.event_id or item.article_id for item in items]
    events, days = np.unique(keys, return_inverse=True)[1], np.array([published[key] for key in keys])
    has_event = np.array([bool(item.event_id) for item in items])
    return lambda a, b: (events[a] == events[b], (has_event[a] & has_event[b]) | (abs(days[a] - days[b]) >= APART_DAYS))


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
    return _scores(_pairs(zip(truth, found, strict=True)), _pairs(found), _pairs(truth))


def known_pair_scores(items: Sequence[Item], found: Sequence[Hashable], truth: Truth) -> tuple[float, float, float]:
    """As `pairwise_scores`, leaving out the pairs of strangers that may or may not be of one event."""
    events = defaultdict(list)
    for row, event in enumerate(found):
        events[event].append(row)
    pairs = np.array([pair for rows in events.values() for pair in combinations(rows, 2)], int).reshape(-1, 2)
    is_same, is_known = truth(pairs[:, 0], pairs[:, 1])
    return _scores(int(is_same.sum()), int(is_known.sum()), _pairs(item.event_id for item in items if item.event_id))


def _scores(right: int, proposed: int, wanted: int) -> tuple[float, float, float]:
    return right / max(proposed, 1), right / max(wanted, 1), 2 * right / max(proposed + wanted, 1)


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())
