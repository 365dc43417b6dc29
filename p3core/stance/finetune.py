"""Fine-tuning a pretrained encoder as a stance model, on headlines and on windows as short as a summary."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.errors import InputError
from p3core.pretrained import on_device
from p3core.records import SIDES
from p3core.stance.calibration import calibrate
from p3core.stance.examples import Example, outlet_names, own_paragraphs
from p3core.stance.transformer import Reader, TransformerStance, open_classifier

BASE_WIDTH = 768


class Recipe(NamedTuple):
    window_tokens: int = 96
    max_windows: int = 8  # that the model reads of one text
    article_pieces: int = 4  # windows and headlines to train on, for the average article
    max_pieces: int = 40_000
    outlet_balance: float = 0.5  # 0 weighs a side's articles alike, and 1 its outlets
    batch_size: int = 16
    learning_rate: float = 4e-5  # for a network of BASE_WIDTH; one half as wide learns at twice the rate
    calibration_articles: int = 200


class Piece(NamedTuple):
    tokens: list[int]
    side: int


RECIPE = Recipe()


def finetune(
    base: str,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    folder: Path,
    state: Path,
    minutes: float | None,
    recipe: Recipe = RECIPE,
) -> float:
    """Write the model to `folder`, calibrated on `held_out`, and return the share of the steps done.

    That is under 1 only if `minutes` ran out. The file `state` then lets a later call go on.
    """
    import torch

    from p3core.training import Schedule, batches, fit

    if not examples:
        raise InputError(f"there are no articles with a side to fine-tune {base} on")
    torch.manual_seed(0)  # for the new head
    network, tokenizer = _load(base)
    reader = Reader(network.config, tokenizer, outlet_names(examples), recipe.window_tokens, recipe.max_windows)

    def loss(step: list[Piece]) -> torch.Tensor:
        logits = network(**reader.inputs([piece.tokens for piece in step])).logits
        return torch.nn.functional.cross_entropy(logits, on_device([piece.side for piece in step]))

    schedule = Schedule(1, recipe.batch_size, recipe.learning_rate * BASE_WIDTH / network.config.hidden_size)
    steps = batches(pieces(examples, reader, recipe), lambda piece: len(piece.tokens), schedule)
    done = fit(f"Fine-tuning {Path(base).name}", network, steps, loss, schedule, state, minutes)
    network.half().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    reader.save(folder)
    chosen = random.Random(0).sample(list(held_out), min(len(held_out), recipe.calibration_articles))
    calibrate(TransformerStance.load(folder).logits, chosen).save(folder)
    return done / len(steps)


def pieces(examples: Sequence[Example], reader: Reader, recipe: Recipe = RECIPE) -> list[Piece]:
    """What to train on: of each article, some among its headline, its opening and windows from anywhere."""
    chance, found = random.Random(0), []
    for example, own, count in zip(examples, own_paragraphs(examples), _allot(examples, recipe), strict=True):
        if not count:
            continue
        headline, text = reader.tokens([reader.masked(example.headline or ""), reader.masked(" ".join(own))])
        starts = [0, *(chance.randint(0, max(len(text) - reader.width, 0)) for _ in range(max(count, 2)))]
        windows = [headline[: reader.width], *(text[start : start + reader.width] for start in starts)]
        windows = [window for window in windows if window] or [[]]
        chosen = chance.sample(windows, min(count, len(windows)))
        found += [Piece(window, SIDES.index(example.side)) for window in chosen]
    return found


def _allot(examples: Sequence[Example], recipe: Recipe) -> list[int]:
    """How many pieces each article gives. The sides give equally many, and a large outlet less than its share."""
    sizes = Counter((example.side, example.outlet) for example in examples)
    sides = np.array([SIDES.index(example.side) for example in examples])
    weights: NDArray[np.float64] = np.array([sizes[e.side, e.outlet] ** -recipe.outlet_balance for e in examples])
    weights /= np.bincount(sides, weights)[sides]
    total = min(recipe.article_pieces * len(examples), recipe.max_pieces)
    order = sorted(range(len(examples)), key=lambda index: (examples[index].side, examples[index].outlet or ""))
    counts = np.zeros(len(examples), int)
    # Rounding the running sum keeps every side and outlet within one piece of its due.
    counts[order] = np.diff((weights[order].cumsum() * total / weights.sum()).round(), prepend=0)
    return counts.tolist()


def _load(base: str) -> tuple[Any, Any]:
    labels = {"id2label": dict(enumerate(SIDES)), "label2id": {side: index for index, side in enumerate(SIDES)}}
    network, tokenizer, _ = open_classifier(base, ignore_mismatched_sizes=True, **labels)
    network.get_input_embeddings().requires_grad_(False)  # up to half of the weights, and few are used in a step
    return network, tokenizer
