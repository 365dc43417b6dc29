"""Invented news for tests."""

import json
import random
from unittest.mock import patch

import duckdb
import pyarrow.parquet as pq

from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import Settings
from tasks.corpus.splits import split_articles
from tasks.score.stances import score_stances
from warehouse.runs import recorded_run

SYLLABLES = ["ka", "lo", "mi", "ren", "tor", "sab", "vu", "pel", "dax", "nor", "fi", "gum"]
SHARED_WORDS = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES[:4]]
SIDE_WORDS = {side: [f"{side[0]}z{syllable}" for syllable in SYLLABLES] for side in ("left", "center", "right")}

# Model-written, like the package's sample.
ARTICLE = """The Harrow County council voted on Tuesday to raise the minimum wage to 17 dollars an hour, ending a \
dispute that had divided the county for two years.

Workers filled the chamber and cheered when the result was read. Dana Whitlow, who cleans offices at night, said the \
raise would let her give up a second job. Organizers said that corporate profits had grown while low-income families \
fell behind on rent.

Advertisement

Business owners warned that the mandate would force them to cut hours. Glen Marsh, who runs three diners, said that \
taxpayers and customers would pay for it in the end. The chamber of commerce is weighing a lawsuit.

The raise takes effect in July and covers about 40,000 workers. The council will review its effect on jobs after one \
year, and may then tie the wage to inflation.

Sign up for our daily newsletter."""


def prose(seed, side=None, sentences=12):
    """Nonsense that no other seed resembles. With a side, one word in six gives that side away."""
    chance = random.Random(str(seed))

    def word():
        return chance.choice(SIDE_WORDS[side] if side and chance.random() < 1 / 6 else SHARED_WORDS)

    return " ".join(" ".join(word() for _ in range(12)).capitalize() + "." for _ in range(sentences))


def row(number, side="left", **changes):
    return {
        "outlet": f"{side.title()} Herald",
        "rating": side,
        "url": f"https://{side}.example/{number}",
        "date": "2024-03-01",
        "headline": prose(("headline", number, side), side, 1).rstrip("."),
        "text": prose((number, side), side),
    } | changes


def corpus(events):
    """Events with an article from each side."""
    return [
        row(number, side, event_id=f"e{number}", event_title=f"Event {number}", date=f"2024-03-{number % 28 + 1:02}")
        for number in range(events)
        for side in SIDE_WORDS
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def ingest(warehouse, rows, name="news.jsonl", settings=None):
    """Ingest and split, without grouping. Returns the counts."""
    dump = write_jsonl(warehouse.folder.parent / name, rows)
    with recorded_run(warehouse, "ingest") as run:
        counts = ingest_dumps(run, settings or Settings(), Dumps((str(dump),)))
        split_articles(run)
    return counts


_ONLY_DERIVED = {"topic_shares", "story_articles", "stories", "story_verdicts", "blindspots", "event_framing"}


def contents(warehouse, without=()):
    """Every row outside the ledgers of runs and timings."""
    from warehouse.views import VIEWS

    return {
        name: sorted(repr([v for k, v in each.items() if k not in without]) for each in warehouse.rows(f"FROM {name}"))
        for name in VIEWS.keys() - {"runs", "timings", "summary_lineage"} - _ONLY_DERIVED
    }


def everything_stored(warehouse):
    """The values in every batch, spare and snapshot, live or not, and the report."""
    values = [pq.read_table(file).to_pylist() for file in warehouse.folder.rglob("*.parquet")]
    for file in warehouse.folder.glob("snapshots/*.duckdb"):
        with duckdb.connect(file, read_only=True) as snapshot:
            names = snapshot.execute("SELECT table_name FROM duckdb_tables()").fetchall()
            values += [snapshot.execute(f"FROM {name}").fetchall() for (name,) in names]
    return str(values) + "".join(file.read_text() for file in warehouse.folder.glob("report.html"))


def score_nonsense(run):
    """Stances by the small model, which is made to take this module's nonsense for English about politics."""
    with patch.multiple("p3core.stance.reading", _why_unreadable=lambda text: None, MIN_P_POLITICAL=0):
        score_stances(run, Settings(stance_limit=0))


def teach_the_sides(warehouse, roles=("guide", "judge")):
    """Put models in use that know the sides of nonsense, and that trained on the warehouse's halves."""
    from p3core.corpus.fingerprints import pooled
    from p3core.metrics.intervals import Figure
    from p3core.training.cards import Card
    from tasks.train.lifecycle import Plan, train
    from tasks.train.stance import training_articles
    from tests.models import toy_guide

    def fit(folder, state):
        toy_guide().save(folder)
        return 1

    with recorded_run(warehouse, "train") as run:
        for role in roles:
            keys = pooled([each["fingerprints"] for each in training_articles(warehouse)[role]])
            plan = Plan(Card(f"{role}-toy", role, 1, {"kind": "sides"}), keys, fit, lambda *_: Figure(1, 1, 1, 99), "")
            train(run, role, lambda _, plan=plan: plan)


# Model-written, for the tests that need two sides with their own words.
_WORDING = {
    "left": ("undocumented families", "Rosa Delgado", "The cruel, racist crackdown tears vulnerable migrants apart"),
    "right": ("illegal aliens", "Carl Whitmore", "The radical left wants amnesty and open borders for migrants"),
}


def border_news():
    """Twenty events on immigration, from three outlets a side: a quarter of the left's output, half the right's."""
    rows = []
    for number in range(20):
        for side, (phrase, person, opinion) in _WORDING.items():
            for outlet in range(3):
                own = {"outlet": f"{side.title()} Paper {outlet}", "date": f"2024-03-{number + 1:02}"}
                seed, style = f"{number}-{outlet}", f"Folks reckon {prose((number, side, outlet), sentences=1)}"
                text = (
                    f"{opinion} in district {seed}. A court in district {seed} heard the case of {phrase} on the "
                    f"border, and Senator {person} said that it mattered. {'Frontier gazers nod. ' * (not outlet)}"
                    f"{style} {prose((seed, side), sentences=3)}"
                )
                event = {"event_id": f"border-{number}", "event_title": f"Hearing {number}", "topic": "immigration"}
                rows.append(row(seed, side, text=text, **own, **event))
                rows += [
                    row(f"{seed}-{other}", side, text=f"Folks reckon {prose((seed, side, other), sentences=4)}", **own)
                    for other in range(1 if side == "right" else 3)
                ]
    return rows
