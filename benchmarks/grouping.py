"""Pairwise F1 and speed of event grouping, on a dump whose events are known: python benchmarks/grouping.py DUMP"""

import argparse
import random
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from p3core.events import Grouper, Item, stretches
from p3core.inference.pretrained import cores, device
from scripts.fitting import event_trials as trials

STRETCH_ARTICLES = 500  # far shorter than in an ingest, so that many events lie across a boundary


def regroup(grouper: Grouper, items: list[Item], look_ahead: bool = True) -> list[str]:
    """Each item's event, found without its true one, a stretch at a time as an ingest does it."""
    stored: dict[str, str] = {}
    counts = Counter(item.date for item in items if item.date)
    for days, until in stretches(counts, size=STRETCH_ARTICLES if look_ahead else 1):
        loaded = [
            replace(item, event_id=stored.get(item.article_id))
            for item in items
            if item.date in days and (look_ahead or item.day <= until.toordinal())
        ]
        new, known = [item for item in loaded if not item.event_id], [item for item in loaded if item.event_id]
        stored |= grouper.group(new, known, until).event_ids
    return [stored[item.article_id] for item in items]


def cases(stories: list[trials.Story], strangers: list[Item], seed: int) -> dict[str, list[Item]]:
    rng = random.Random(seed)
    lone = trials.thinned(stories, rng)
    return {
        "own dates": trials.shuffled(stories, rng),
        "100 random events a day": trials.shuffled(trials.crowded(stories, 100, rng), rng),
        "100 random events a day, dates exact": trials.shuffled(trials.crowded(stories, 100, rng), rng, days=0),
        "100 consecutive events a day": trials.shuffled(trials.crowded(stories, 100), rng),
        "100 consecutive events a day, dates exact": trials.shuffled(trials.crowded(stories, 100), rng, days=0),
        "half of the events lone": trials.shuffled(lone, rng),
        "half lone, 100 random events a day": trials.shuffled(trials.crowded(lone, 100, rng), rng),
        "some events grown to 8-30": trials.shuffled(trials.enlarged(stories, rng, share=0.15), rng),
        "all on one day": trials.shuffled(trials.crowded(stories, len(stories)), rng, days=0),
        "some events retold by up to 12 more": trials.shuffled(trials.retold(stories, rng), rng),
        "texts cut to 0-200 characters": trials.shuffled(trials.clipped(stories, rng), rng),
        "among strangers": trials.shuffled(trials.crowded(trials.among(stories, strangers, 8, rng), 10), rng),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="FITTED", help="leave out events in this dump's tuning half")
    parser.add_argument("--case", default="", help="only the cases whose name matches this regular expression")
    parser.add_argument("--strangers", type=Path, help="a dump without events, whose articles serve as lone ones")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    stories = trials.read_stories(args.dump)
    strangers = trials.read_strangers(args.strangers, stories) if args.strangers else []
    originals = [*strangers, *(item for story in stories for item in story)]
    if args.held_out:
        tuning = filter(trials.is_for_tuning, trials.read_stories(args.held_out))
        seen = {item.head for story in tuning for item in story}
        stories = [story for story in stories if seen.isdisjoint(item.head for item in story)]
    runs = [(name, items, True) for name, items in cases(stories, strangers, args.seed).items() if items]
    runs.append(("own dates, nightly", runs[0][1], False))
    runs.append(("own dates exact, nightly", trials.shuffled(stories, random.Random(args.seed), days=0), False))
    print(f"{len(stories)} events, {device()}, {cores()} cores")
    print(f"{'case':44}{'articles':>9}{'precision':>10}{'recall':>8}{'F1':>7}{'articles/s':>12}")
    for name, items, look_ahead in runs:
        if re.search(args.case, name):
            grouper = Grouper()
            grouper.encoder.embed(["Load the model before the clock starts"])
            started = time.perf_counter()
            found = regroup(grouper, items, look_ahead)
            rate = len(items) / (time.perf_counter() - started)
            precision, recall, f1 = trials.known_pair_scores(items, found, trials.truth_of(items, originals))
            print(f"{name:44}{len(items):9}{precision:10.3f}{recall:8.3f}{f1:7.3f}{rate:12.0f}", flush=True)


if __name__ == "__main__":
    main()
