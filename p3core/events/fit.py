"""Refit pairs.json on the tuning half of a dump's events: python -m p3core.events.fit DUMP"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from p3core.events import trials
from p3core.events.encoder import Encoder
from p3core.events.item import Item
from p3core.events.neighbours import find_neighbours
from p3core.events.pairs import WEIGHTS, candidates


def fit(stories: list[trials.Story], encoder: Encoder) -> dict[str, list]:
    """The weights that `pairs.chance` reads."""
    worlds = [sorted(items, key=lambda item: (item.date, item.article_id)) for items in _worlds(stories)]
    texts = list(dict.fromkeys(item.opening for items in worlds for item in items))
    vector = dict(zip(texts, encoder.recall(texts), strict=True))
    rows, is_same = [], []
    for items in worlds:
        truth = np.array([item.event_id for item in items])
        neighbours = find_neighbours(items, np.stack([vector[item.opening] for item in items]))
        for first, second, features in candidates(items, neighbours):
            rows.append(features)
            is_same.append(truth[first] == truth[second])
    scaler = StandardScaler()
    network = MLPClassifier((16,), alpha=0.01, batch_size=1024, learning_rate_init=0.003, tol=1e-3, random_state=0)
    network.fit(scaler.fit_transform(np.vstack(rows)), np.concatenate(is_same))
    hidden = network.coefs_[0] / scaler.scale_[:, None]  # the scaling, folded into the first layer
    weights = {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - scaler.mean_ @ hidden,
        "output": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1],
    }
    return {name: values.round(5).tolist() for name, values in weights.items()}


def _worlds(stories: list[trials.Story]) -> Iterator[list[Item]]:
    """Quiet and busy days, with events of 1 to 30 articles, so that the network learns no one size or crowd."""
    rng = random.Random(0)
    for sized in stories, stories, trials.thinned(stories, rng), trials.enlarged(stories, random.Random(0), share=0.15):
        yield trials.shuffled(sized, rng)
        yield trials.shuffled(trials.crowded(sized, 3), rng)
        yield trials.shuffled(trials.crowded(sized, 100), rng)
        yield trials.shuffled(trials.crowded(sized, 100, rng), rng)
    yield trials.shuffled(trials.crowded(stories, 30), rng, days=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    tuning = list(filter(trials.is_for_tuning, trials.read_stories(parser.parse_args().dump)))
    WEIGHTS.write_text(json.dumps(fit(tuning, Encoder())) + "\n")
