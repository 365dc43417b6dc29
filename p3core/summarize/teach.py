"""Teaching the chooser's two networks."""

from collections.abc import Mapping, Sequence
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
from p3core.summarize import clarity, network
from p3core.summarize.chooser import WEIGHTS
from p3core.summarize.cues import BUCKETS
from p3core.summarize.lessons import UNKNOWN, Hearing, Lesson
from p3core.summarize.lexicon import Lexicon
from p3core.training.loop import Schedule, batches, fit

_BEST = network.SENTENCE_OUTPUTS.index("best")


class ChooserRecipe(NamedTuple):
    epochs: int = 8
    learning_rate: float = 4e-3
    width: int = 64
    rank: int = 8
    min_uses: int = 15  # articles that have a word, for it to be learned
    word_dropout: float = 0.3
    meaning_dropout: float = 0.2
    decay: float = 4e-3  # toward zero, or toward the weights that it goes on from
    seed: int = 0


FURTHER = ChooserRecipe(epochs=4, learning_rate=1e-3, decay=2e-2)  # for a chooser that is already taught


class ClarityRecipe(NamedTuple):
    epochs: int = 3
    learning_rate: float = 3e-3
    width: int = 64
    rank: int = 24
    word_dropout: float = 0.05
    decay: float = 2e-4
    seed: int = 0


def teach(
    lessons: Sequence[Lesson],
    recipe: ChooserRecipe,
    start: Path | None,
    folder: Path,
    state: Path,
    minutes: float | None,
) -> float:
    """Write the weights to `folder`, and return the share of the steps done. `start` has weights to go on from."""
    first = lessons[0]
    shapes = network.shapes(
        first.cues.shape[-1], first.step_cues.shape[-1], first.meanings.shape[-1], BUCKETS, recipe.width, recipe.rank
    )
    weights = _loaded(start) if start else _fresh(shapes, recipe.seed)
    lessons = _without_rare_words(lessons, weights, recipe.min_uses)
    anchors = {name: on_device(weights[name].detach().clone()) * bool(start) for name in weights}
    schedule = Schedule(recipe.epochs, 16, recipe.learning_rate, recipe.seed, is_mixed=False)
    steps = batches(lessons, lambda lesson: len(lesson.cues), schedule)

    def loss(step: list[Lesson]) -> Tensor:
        drift = sum((weights[name] - anchor).square().sum() for name, anchor in anchors.items())
        return _losses(dict(weights), step, recipe).sum(1).mean() + recipe.decay * drift

    done = fit("Teaching the summariser", weights, steps, loss, schedule, state, minutes)
    _save(weights, folder / WEIGHTS)
    return done / len(steps)


def teach_clarity(hearings: Sequence[Hearing], recipe: ClarityRecipe, folder: Path, state: Path) -> None:
    """With the encoder's states and without. `folder` has the lexicon, and gets the weights."""
    blind = [each._replace(words=each.words._replace(states=each.words.states[:, :0])) for each in hearings]
    for own, name in ((hearings, clarity.file_name(True)), (blind, clarity.file_name(False))):
        _teach_clarity(own, recipe, folder / name, checkpoint := state.with_name(f"{state.stem}-{name}"))
        checkpoint.unlink()


def _teach_clarity(hearings: Sequence[Hearing], recipe: ClarityRecipe, file: Path, state: Path) -> None:
    vectors = on_device(Lexicon(file.parent).vectors)
    weights = _fresh(clarity.shapes(hearings[0].words, vectors.shape[1], recipe.width, recipe.rank), recipe.seed)
    schedule = Schedule(recipe.epochs, 64, recipe.learning_rate, recipe.seed, is_mixed=False)

    def loss(step: list[Hearing]) -> Tensor:
        rows, cues, states, setting, is_real = map(on_device, clarity.padded([each.words for each in step]))
        rows = rows * (torch.rand_like(is_real) > recipe.word_dropout)
        marks, faults = clarity.read(torch, dict(weights), vectors, rows, cues, states, setting, is_real)
        marked = np.zeros(marks.shape, np.float32)
        for row, each in enumerate(step):
            marked[row, each.dangling] = 1
        by_word = binary_cross_entropy_with_logits(marks, on_device(marked), is_real, reduction="sum")
        by_sentence = binary_cross_entropy_with_logits(
            faults, on_device([each.faults for each in step]).float(), reduction="sum"
        )
        size = sum(weight.square().sum() for weight in weights.values())
        return (by_word / 2 + by_sentence) / len(step) + recipe.decay * size

    steps = batches(hearings, lambda each: len(each.words.rows), schedule)
    fit("Teaching the model of clarity", weights, steps, loss, schedule, state)
    _save(weights, file)


def losses(folder: Path, lessons: Sequence[Lesson]) -> list[float]:
    weights = _loaded(folder).to(on_device(0).device)
    with torch.no_grad():
        return [loss for some in in_batches(lessons, 16) for loss in _losses(dict(weights), some).sum(1).tolist()]


def _loaded(folder: Path) -> torch.nn.ParameterDict:
    return torch.nn.ParameterDict(
        {name: torch.tensor(array).float() for name, array in load_file(folder / WEIGHTS).items()}
    )


def _fresh(shapes: Mapping[str, tuple[int, ...]], seed: int) -> torch.nn.ParameterDict:
    torch.manual_seed(seed)
    scales = {
        name: 0 if name in ("words", "nouns") or len(shape) == 1 else max(shape[0], 1) ** -0.5
        for name, shape in shapes.items()
    }
    return torch.nn.ParameterDict({name: scales[name] * torch.randn(shape) for name, shape in shapes.items()})


def _save(weights: torch.nn.ParameterDict, file: Path) -> None:
    save_file({name: weight.detach().half().cpu().numpy() for name, weight in weights.items()}, file)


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
