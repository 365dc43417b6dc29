"""What the baselines' networks share: their data, their sizes, and beam search."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from p3core.flip.baselines.recipes import BaselineRecipe
from p3core.flip.baselines.vocabulary import EOS, GO, MAX_WORDS, PAD, SEP, UNK, Vocabulary, Words
from p3core.inference.pretrained import on_device

BEAMS = 10
STYLES = ("left", "right")


class Corpus(NamedTuple):
    headlines: dict[str, list[Words]]  # by side
    sentences: dict[str, list[Words]]
    pairs: list[tuple[Words, Words]]  # left and right


class Network(nn.Module):
    def __init__(self, vocabulary: Vocabulary, recipe: BaselineRecipe, memory: Any = None) -> None:
        """`memory` is what `remember` gave."""
        super().__init__()
        self.vocabulary, self.recipe = vocabulary, recipe

    @staticmethod
    def remember(corpus: Corpus) -> Any:
        """What it needs of the corpus after training, as plain data."""

    def steps(self, corpus: Corpus) -> Sequence[Any]:
        raise NotImplementedError

    def loss(self, step: Any) -> Tensor:
        raise NotImplementedError

    def flip(self, words: Words, to_side: str) -> str:
        raise NotImplementedError


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return on_device(pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD))


def beam_search(step: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]], state: Tensor) -> list[int]:
    """Of the beams that end, the likeliest among those with the fewest unknown words (the paper's section 5).

    `step` takes the last words [beams] and the states [beams, hidden], and gives log-probabilities and new states.
    """
    beams, scores, ended = [[GO]], state.new_zeros(1), list[tuple[list[int], float]]()
    for length in range(MAX_WORDS + 1):
        logs, state = step(padded([beam[-1:] for beam in beams])[:, 0], state)
        logs[:, [PAD, GO, SEP] if length else [PAD, GO, SEP, EOS]] = -torch.inf
        best = (scores[:, None] + logs).flatten().topk(min(BEAMS - len(ended), logs.numel()))
        parents, words = best.indices // logs.shape[1], best.indices % logs.shape[1]
        goes_on = (words != EOS) & (length < MAX_WORDS)
        ended += [
            (beams[p][1:], s) for p, s in zip(parents[~goes_on].tolist(), best.values[~goes_on].tolist(), strict=True)
        ]
        beams = [[*beams[p], w] for p, w in zip(parents[goes_on].tolist(), words[goes_on].tolist(), strict=True)]
        scores, state = best.values[goes_on], state[parents[goes_on]]
        if not beams:
            break
    return min(ended, key=lambda each: (each[0].count(UNK), -each[1]))[0]
