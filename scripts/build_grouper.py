"""Refit pairs.json on the tuning half of a dump's events: python scripts/build_grouper.py EVENTS STRANGERS"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from p3core.events.copies import set_copies_aside
from p3core.events.encoder import DEFAULT_ENCODER, Encoder
from p3core.events.graph import Graph
from p3core.events.item import Item
from p3core.events.neighbours import find_neighbours
from p3core.events.networks import WEIGHTS, Network
from p3core.events.pairs import Pairs, candidates
from scripts.fitting import event_trials as trials

REVISIONS = 2


def fit(stories: list[trials.Story], strangers: list[Item], encoder: Encoder) -> list[Network]:
    """The networks that `cluster` applies in turn. Each is fitted on the chances that the one before gives."""
    worlds = [sorted(items, key=lambda item: (item.date, item.article_id)) for items in _worlds(stories, strangers)]
    texts = list(dict.fromkeys(item.opening for items in worlds for item in items))
    vector = dict(zip(texts, encoder.embed(texts), strict=True))
    neighbours = [find_neighbours(items, np.stack([vector[item.opening] for item in items])) for items in worlds]
    for found in neighbours:
        set_copies_aside(found)
    pairs = [list(candidates(*world)) for world in zip(worlds, neighbours, strict=True)]
    originals = [*strangers, *(item for story in stories for item in story)]
    truths = [trials.truth_of(items, originals) for items in worlds]

    networks = [_train(truths, pairs)]
    graphs = [Graph.of(*world, networks[0]) for world in zip(worlds, neighbours, pairs, strict=True)]
    for _ in range(REVISIONS):
        networks.append(_train(truths, [[(graph.first, graph.second, graph.features())] for graph in graphs]))
        graphs = [graph.revised(networks[-1]) for graph in graphs]
    return networks


def _train(truths: list[trials.Truth], pairs: list[list[Pairs]]) -> Network:
    rows, labels = [], []
    for truth, chunks in zip(truths, pairs, strict=True):
        for first, second, features in chunks:
            is_same, is_known = truth(first, second)
            rows.append(features[is_known])
            labels.append(is_same[is_known])
    scaler = StandardScaler()
    model = MLPClassifier((32,), alpha=0.1, batch_size=1024, learning_rate_init=0.003, tol=5e-4, random_state=0)
    model.fit(scaler.fit_transform(np.vstack(rows)), np.concatenate(labels))
    hidden = model.coefs_[0] / scaler.scale_[:, None]  # the scaling, folded into the first layer
    return Network(hidden, model.intercepts_[0] - scaler.mean_ @ hidden, model.coefs_[1][:, 0], model.intercepts_[1])


def _worlds(stories: list[trials.Story], strangers: list[Item]) -> Iterator[list[Item]]:
    """Quiet and busy days, with events of 1 to 30 articles, so that the networks learn no one size or crowd."""
    rng = random.Random(0)
    thinned = trials.thinned(stories, rng)
    for sized in stories, stories, thinned, trials.enlarged(stories, random.Random(0), share=0.15):
        yield trials.shuffled(sized, rng)
        yield trials.shuffled(trials.crowded(sized, 3), rng)
        yield trials.shuffled(trials.crowded(sized, 100), rng)
        yield trials.shuffled(trials.crowded(sized, 100, rng), rng)
    yield trials.shuffled(trials.crowded(stories, 30), rng, days=0)
    # Without these, the networks learn that ten articles which are all fairly alike are several events.
    retold = trials.retold(stories, random.Random(0))
    clipped = trials.clipped(retold, random.Random(0))
    large = [story for story in clipped if len(story) > 3]
    for sized in retold, clipped, trials.crowded(retold, 3):
        yield trials.shuffled(sized, rng)
    for sized, per_day in (retold, 100), (clipped, 10), (large, 3):
        yield trials.shuffled(trials.crowded(sized, per_day, rng), rng)
    for sized in stories, thinned:
        mixed = trials.among(sized, strangers, 8, random.Random(0))
        for per_day in 3, 10, 40:
            yield trials.shuffled(trials.crowded(mixed, per_day), rng)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="a dump whose events are known")
    parser.add_argument("strangers", type=Path, help="a dump of other articles of the same years")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    args = parser.parse_args()
    known = trials.read_stories(args.events)
    tuning = list(filter(trials.is_for_tuning, known))
    fitted = fit(tuning, trials.read_strangers(args.strangers, known), Encoder(args.encoder))
    WEIGHTS.write_text(json.dumps([[values.round(5).tolist() for values in network] for network in fitted]) + "\n")
