"""Teach the model of page furniture anew, from the training split of a warehouse and the package's labels."""

import argparse

import numpy as np

from p3core.corpus.furniture import WEIGHTS, furniture_odds
from p3core.summarize.labels import labelled_furniture, packaged_picks
from scripts.fitting import furniture as furniture_fit
from tasks.corpus.articles import TRAINABLE
from warehouse.store import Warehouse

HELD_OUT_ONE_IN = 5  # of the labelled articles
LABEL_WEIGHT = 4
_TRAINING = f"""SELECT coalesce(outlet, '') AS outlet, text, fingerprints[1] AS key FROM {TRAINABLE}
                WHERE split = 'train' AND NOT is_excerpt AND text NOT NULL ORDER BY article_id"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Warehouse)
    rows, picks = parser.parse_args().warehouse.rows(_TRAINING), packaged_picks()
    held = {key for key in picks if key % HELD_OUT_ONE_IN == 0}
    taught, tested = (
        labelled_furniture((row["text"], picks[row["key"]]) for row in rows if row["key"] in keys)
        for keys in (picks.keys() - held, held)
    )
    found = furniture_fit.examples((row["outlet"], row["text"]) for row in rows if row["key"] not in held)
    found |= {part: is_furniture * max(found.get(part, 0), LABEL_WEIGHT) for part, is_furniture in taught.items()}
    furniture_fit.fit(found, WEIGHTS)
    if tested:
        truth, is_dropped = np.array(list(tested.values())), furniture_odds(list(tested)) >= 0
        for name, rows_of in (("furniture", truth), ("prose", ~truth)):
            print(f"Of {rows_of.sum():,} held-out sentences of {name}, {is_dropped[rows_of].mean():.1%} are dropped")
