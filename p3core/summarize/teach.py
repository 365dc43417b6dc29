"""Teaching the chooser."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout
from torch.nn.utils.rnn import pad_sequence

from p3core.inference.pretrained import on_device
from p3core.sequences import in_batches
from p3core.summarize import network
from p3core.summarize.chooser import WEIGHTS
from p3core.summarize.cues import BUCKETS
from p3core.summarize.lessons import UNKNOWN, Lesson
from p3core.training.loop import Schedule, batches, fit

_BEST = network.SENTENCE_OUTPUTS.index("best")


class ChooserRecipe(NamedTuple):
    epochs: int = 12
    learning_rate: float = 4e-3
    width: int = 64
    rank: int = 8
    min_uses: int = 15  # articles that have a word, for it to be learned
    word_dropout: float = 0.3
    meaning_dropout: float = 0.2
    decay: float = 4e-3  # toward zero, or toward the weights that it goes on from
    seed: int = 0


FURTHER = ChooserRecipe(epochs=4, learning_rate=1e-3, decay=2e-2)  # for a chooser that is already taught


def teach(
    lessons: Sequence[Lesson],
    recipe: ChooserRecipe,
    start: Path | None,
    folder: Path,
    state: Path,
    minutes: float | None,
) -> float:
    """Write the weights to `folder`, and return the share of the steps done. `start` has weights to go on from."""
    weights = _loaded(start) if start else _fresh(lessons[0], recipe)
    lessons = _without_rare_words(lessons, weights, recipe.min_uses)
    anchors = {name: on_device(weights[name].detach().clone()) * bool(start) for name in weights}
    schedule = Schedule(recipe.epochs, 16, recipe.learning_rate, recipe.seed, is_mixed=False)
    steps = batches(lessons, lambda lesson: len(lesson.cues), schedule)

    def loss(step: list[Lesson]) -> Tensor:
        drift = sum((weights[name] - anchor).square().sum() for name, anchor in anchors.items())
        return _losses(dict(weights), step, recipe).sum(1).mean() + recipe.decay * drift

    done = fit("Teaching the summariser", weights, steps, loss, schedule, state, minutes)
    save_file({name: weight.detach().half().cpu().numpy() for name, weight in weights.items()}, folder / WEIGHTS)
    return done / len(steps)


def losses(folder: Path, lessons: Sequence[Lesson]) -> list[float]:
    weights = _loaded(folder).to(on_device(0).device)
    with torch.no_grad():
        return [loss for some in in_batches(lessons, 16) for loss in _losses(dict(weights), some).sum(1).tolist()]


def _loaded(folder: Path) -> torch.nn.ParameterDict:
    return torch.nn.ParameterDict(
        {name: torch.tensor(array).float() for name, array in load_file(folder / WEIGHTS).items()}
    )


def _fresh(lesson: Lesson, recipe: ChooserRecipe) -> torch.nn.ParameterDict:
    torch.manual_seed(recipe.seed)
    sizes = (lesson.cues.shape[-1], lesson.step_cues.shape[-1], lesson.meanings.shape[-1])
    shapes = network.shapes(*sizes, BUCKETS, recipe.width, recipe.rank)
    scales = {
        name: 0 if name in ("words", "nouns") or len(shape) == 1 else shape[0] ** -0.5 for name, shape in shapes.items()
    }
    return torch.nn.ParameterDict({name: scales[name] * torch.randn(shape) for name, shape in shapes.items()})


def _without_rare_words(lessons: Sequence[Lesson], weights: torch.nn.ParameterDict, min_uses: int) -> list[Lesson]:
    """By those it would only learn its articles by heart. A word that it already knows stays."""
    is_kept = {}
    for name in ("words", "nouns"):
        keys = np.concatenate([np.unique(getattr(lesson, name)) for lesson in lessons])
        is_kept[name] = (np.bincount(keys, minlength=BUCKETS) >= min_uses) | weights[name].detach().numpy().any(axis=1)
    return [
        each._replace(**{n: getattr(each, n) * kept[getattr(each, n)] for n, kept in is_kept.items()})
        for each in lessons
    ]


def _losses(weights: network.Weights, lessons: Sequence[Lesson], noise: ChooserRecipe | None = None) -> Tensor:
    """[articles, outputs]"""
    cues, words, meanings, targets, is_last, step_cues, nouns, step_targets = (
        pad_sequence([on_device(each) for each in field], True, UNKNOWN if name.endswith("targets") else 0)
        for name, field in zip(Lesson._fields, zip(*lessons, strict=True), strict=True)
    )
    is_real = pad_sequence([on_device(np.ones(len(each.cues), np.float32)) for each in lessons], True)
    if noise:
        words = words * (torch.rand_like(words, dtype=torch.float) > noise.word_dropout)
        meanings = dropout(meanings, noise.meaning_dropout)
    states, outputs = network.read(torch, weights, cues, words, meanings, is_real)
    last = is_last.transpose(1, 2) @ states
    followed = network.follow(
        torch, weights, states[:, :, None].expand(-1, -1, last.shape[1], -1), last[:, None], step_cues, nouns
    )
    found = _cross_entropies(outputs, targets)
    best = outputs[..., _BEST].masked_fill(targets[..., _BEST] == UNKNOWN, -1e4).log_softmax(1)
    found[:, _BEST] = -(best * targets[..., _BEST].clip(0)).sum(1)
    found[:, -1] /= 10
    return torch.cat([found, _cross_entropies(followed.flatten(1, 2), step_targets.flatten(1, 2))], 1)


def _cross_entropies(logits: Tensor, targets: Tensor) -> Tensor:
    return (binary_cross_entropy_with_logits(logits, targets.clip(0), reduction="none") * (targets != UNKNOWN)).sum(
        1
    ) / 8
