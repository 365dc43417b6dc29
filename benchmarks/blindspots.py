"""How many planted blindspots are found, and how many stories are flagged once sides are shuffled among outlets.

It reads a warehouse whose stories are joined, and changes only copies of its tables in memory.
"""

import argparse
import random

from duckdb import DuckDBPyConnection

from warehouse.store import Warehouse, pin
from warehouse.views import VIEWS

PLANTED = 30
_COPIED = {"articles": "* REPLACE (NULL AS text)", "event_articles": "*", "story_events": "*"}
_WELL_COVERED = f"""
    SELECT story_id FROM stories WHERE least(n_left, n_right) >= 3 ORDER BY n_outlets DESC, story_id
    LIMIT {PLANTED} OFFSET ?"""
_FLAGGED = """SELECT count(DISTINCT story_id) FILTER (is_blindspot),
                     count(DISTINCT story_id) FILTER (p_value IS NOT NULL)
              FROM story_verdicts"""


def planted(connection: DuckDBPyConnection, side: str, skipped: int) -> int:
    """How many are found of the stories with most outlets, after the first `skipped`."""
    stories = [row[0] for row in connection.execute(_WELL_COVERED, [skipped]).fetchall()]
    gone = "SELECT article_id FROM story_articles WHERE side = ? AND list_contains(?, story_id)"
    connection.execute(f"CREATE OR REPLACE TABLE gone AS {gone}", [side, stories])
    connection.execute("BEGIN; DELETE FROM articles WHERE article_id IN (FROM gone)")
    sql = "SELECT count(*) FROM story_verdicts WHERE is_blindspot AND side = ? AND list_contains(?, story_id)"
    [(found,)] = connection.execute(sql, [side, stories]).fetchall()
    connection.execute("ROLLBACK")
    return found


def shuffled(connection: DuckDBPyConnection, seed: int) -> tuple[int, int]:
    rated = (
        "SELECT outlet, mode(side) FROM articles WHERE side IS NOT NULL AND outlet IS NOT NULL GROUP BY 1 ORDER BY 1"
    )
    outlets, sides = map(list, zip(*connection.execute(rated).fetchall(), strict=True))
    random.Random(seed).shuffle(sides)
    connection.execute("BEGIN")
    drawn = "(SELECT unnest(?) AS outlet, unnest(?) AS side) drawn"
    connection.execute(
        f"UPDATE articles a SET side = drawn.side FROM {drawn} WHERE a.outlet = drawn.outlet", [outlets, sides]
    )
    [(flagged, tested)] = connection.execute(_FLAGGED).fetchall()
    connection.execute("ROLLBACK")
    return flagged, tested


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Warehouse)
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--seed", type=int, default=100, help="of the first shuffle. Lower ones chose the thresholds")
    arguments = parser.parse_args()
    with arguments.warehouse.connect(" ".join(VIEWS)) as copy:
        for name, columns in _COPIED.items():
            pin(copy, name, f"SELECT {columns} FROM {name}")
        print("As it is: {} of the {} stories with a verdict are flagged".format(*copy.execute(_FLAGGED).fetchall()[0]))
        for skipped in range(0, 3 * PLANTED, PLANTED):
            left, right = (planted(copy, side, skipped) for side in ("left", "right"))
            print(f"Stories {skipped + 1} to {skipped + PLANTED}: {left} are found for the left, {right} for the right")
        counts = [shuffled(copy, seed) for seed in range(arguments.seed, arguments.seed + arguments.shuffles)]
        rates = [flagged / tested for flagged, tested in counts]
        print(f"Shuffled: {sum(rates) / len(rates):.2%} of the stories with a verdict, and at most {max(rates):.2%}")
