"""Seeded random sequences of commands, damage and kills, checked after each step against a simple model of the rows."""

import copy
import itertools
import multiprocessing
import os
import random
from contextlib import suppress

import pytest

from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import Settings
from tasks.corpus.splits import split_articles
from tasks.upkeep.forget import forget, request_for
from tasks.upkeep.mend import mend
from tests.news import prose, write_jsonl
from warehouse.compaction import compact
from warehouse.errors import WarehouseError
from warehouse.files import twin
from warehouse.runs import recorded_run
from warehouse.snapshot import publish

SIDES = ("left", "center", "right")
EVENTS = [(month, key) for month in ("01", "06") for key in ("1", "ev-2", "3")]
COLUMNS = ("outlet", "url", "headline", "text", "rating", "date")
REBUILT_BY_INGEST = ("articles", "aliases", "events", "event_articles", "set_aside")
ROWS = f"""SELECT authors, article_id, event_id, {", ".join(f"{name}::VARCHAR AS {name}" for name in COLUMNS)}
           FROM articles LEFT JOIN event_articles USING (article_id)"""


def article(event, side, version):
    """A row that is easy to take for another. Its byline names it, and a correction changes all but its address."""
    (month, key), name = event, "/".join((*event, side))
    row = {
        "authors": name,
        "event_id": key,
        "outlet": f"{side.title()} Herald",
        "url": f"https://{side}.example/#/story/{month}",
        "headline": prose((name, version), sentences=1),
        "text": prose((name, version), sentences=5),
        "rating": SIDES[(SIDES.index(side) + version) % 3],
        "date": f"2024-{month}-{10 + version % 3}",
    }
    if key == "1":  # a wire story, at addresses that are used again in June
        return row | {"url": f"https://{side}.example/latest", "text": prose((event, version), sentences=5)}
    if key == "ev-2":  # a series
        teaser = {"headline": "Morning Briefing", "text": f"Today's news, edition {version}.", "is_excerpt": True}
        return row | teaser | {"url": f"https://{side}.example/briefing/{month}"}
    return row if side == "left" else row | {"url": f"https://wire.example/{month}"}  # two outlets at one address


class Model:
    def __init__(self):
        self.rows, self.banned, self.files = {}, set(), []

    def ingest(self, path, rows):
        self.files.append(path)
        self.rows |= {row["authors"]: row for row in rows if self.banned.isdisjoint((row["url"], row["outlet"]))}

    def forget(self, name):
        self.banned.add(name)
        self.rows = {key: row for key, row in self.rows.items() if name not in (row["url"], row["outlet"])}

    def expected(self):
        return sorted((key, *(row[name] for name in COLUMNS)) for key, row in self.rows.items())


class World:
    """Each command returns what it does to the warehouse, and what it does to the model."""

    def __init__(self, warehouse, seed):
        self.warehouse, self.chance, self.model = warehouse, random.Random(seed), Model()
        self.versions, self.ids, self.numbers = dict.fromkeys(EVENTS, 0), {}, itertools.count()

    def ingest(self, is_corrected=False):
        month = self.chance.choice(("01", "06"))
        events = self.chance.sample([event for event in EVENTS if event[0] == month], self.chance.randint(2, 3))
        for event in events[: 2 * is_corrected]:
            self.versions[event] += 1
        rows = [article(event, side, self.versions[event]) for event in events for side in SIDES]
        rows += self.chance.sample(rows, 2)
        self.chance.shuffle(rows)
        (folder := self.warehouse.folder.parent / str(next(self.numbers))).mkdir()
        path = write_jsonl(folder / "news.jsonl", rows)
        return lambda: self.read(path, n_rows=len(rows)), lambda model: model.ingest(path, rows)

    def correct(self):
        return self.ingest(is_corrected=True)

    def read_again(self):
        return lambda: self.read(self.chance.choice(self.model.files)), lambda model: None

    def forget(self):
        row = self.chance.choice(list(self.model.rows.values()) or [article(EVENTS[0], "left", 0)])
        outlets, urls = ([row["outlet"]], []) if self.model.rows and self.chance.random() < 0.2 else ([], [row["url"]])

        def act():
            with recorded_run(self.warehouse, "forget", alone=True) as run:
                forget(run, request_for(self.warehouse, Settings(), outlets, urls))

        return act, lambda model: model.forget(*outlets, *urls)

    def compact(self):
        def act():
            with recorded_run(self.warehouse, "compact") as run:
                compact(run, self.chance.choice([None, 30_000]))
            if self.chance.random() < 0.3:
                publish(self.warehouse)

        return act, lambda model: None

    def damage(self):
        """One file, which mending restores. Or its spare too, and what is then counted as lost is ingested again."""

        def act():
            files = [f for table in REBUILT_BY_INGEST for f in self.warehouse.files(table, self.warehouse.batches())]
            file, has_spare = self.chance.choice(files), self.chance.random() < 0.5
            for each in [file] if has_spare else [file, twin(file.parent) / file.name]:
                data = bytearray(each.read_bytes())
                data[place := self.chance.randrange(len(data))] ^= 1
                each.write_bytes(self.chance.choice([data, data[:place]]))
            with suppress(WarehouseError):
                assert self.shown() == self.model.expected()
            (damage,) = mend(self.warehouse)
            assert damage.file == file and not (has_spare and damage.lost)
            if damage.lost:
                self.read(*self.model.files)

        return act, lambda model: None

    def kill(self):
        """SIGKILL at some write of a command, which then has happened either wholly or not at all."""
        act, change = self.chance.choice([self.correct, self.forget, self.compact])()
        writes = iter(range(self.chance.randrange(10, 60), -1, -1))

        def doomed():
            os.fsync = lambda _: next(writes) or os.kill(os.getpid(), 9)
            act()

        def run_and_restart():
            (process := multiprocessing.get_context("fork").Process(target=doomed)).start()
            process.join(120)
            process.kill()
            assert process.exitcode in (0, -9)
            with recorded_run(self.warehouse, "next"):
                pass

        def change_if_it_happened(model):
            change(after := copy.deepcopy(model))
            if self.shown() == after.expected() != model.expected():
                change(model)

        return run_and_restart, change_if_it_happened

    def read(self, *paths, n_rows=None):
        with recorded_run(self.warehouse, "ingest") as run:
            counts = ingest_dumps(run, Settings(), Dumps(tuple(map(str, paths))))
            split_articles(run)
        assert n_rows is None or (counts.read, counts.conflicts) == (n_rows, 0)

    def shown(self, rows=None):
        rows = self.warehouse.rows(ROWS) if rows is None else rows
        return sorted((row["authors"], *(row[name] for name in COLUMNS)) for row in rows)

    def check(self):
        rows = self.warehouse.rows(ROWS)
        assert self.shown(rows) == self.model.expected()
        assert all(self.ids.setdefault(row["authors"], row["article_id"]) == row["article_id"] for row in rows)
        events = {(row["authors"].rpartition("/")[0], row["event_id"]) for row in rows}
        assert len(events) == len({name for name, _ in events}) == len({event_id for _, event_id in events} - {None})


STEPS = ["ingest", "correct", "correct", "read_again", "forget", "compact", "damage", "kill"]


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 1), *(pytest.param(n, 3, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_nothing_is_lost_doubled_fused_or_brought_back(warehouse, seed, rounds):
    world = World(warehouse, seed)
    steps = ["ingest", *world.chance.sample(STEPS * rounds, len(STEPS) * rounds)]
    for step in steps:
        print(step)
        act, change = getattr(world, step)()
        act()
        change(world.model)
        world.check()
