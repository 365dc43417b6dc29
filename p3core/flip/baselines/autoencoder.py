"""The cross-aligned autoencoder of Shen et al. (2017), as Chen et al. (2018, section 5) use it.

As in Shen's code, the sides share one encoder and one generator, which are told the side by their first hidden state.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from p3core.flip.baselines.network import STYLES, Corpus, Network, beam_search, padded
from p3core.flip.baselines.recipes import BaselineRecipe
from p3core.flip.baselines.vocabulary import EOS, GO, PAD, Vocabulary, Words

WIDTHS = range(1, 6)
SHUFFLE = 3  # how far a word of the encoder's input may move
TEMPERATURE = 0.1  # of the Gumbel softmax
MAX_DISCRIMINATOR_LOSS = 1.2  # above it, their verdict is noise, and the generator does not hear it

Step = tuple[list[Words], list[Words]]  # equally many of the left and of the right


class Discriminator(nn.Module):
    """D_k: a TextCNN on the generator's hidden states, which tells a side's own texts from those flipped to it."""

    def __init__(self, hidden: int, recipe: BaselineRecipe) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(hidden, recipe.filters, width, padding=width // 2) for width in WIDTHS)
        self.verdict = nn.Sequential(nn.Dropout(recipe.dropout), nn.Linear(len(WIDTHS) * recipe.filters, 1))

    def forward(self, states: Tensor) -> Tensor:
        pooled = [functional.leaky_relu(each(states.transpose(1, 2))).amax(dim=2) for each in self.filters]
        return self.verdict(torch.cat(pooled, dim=1))[:, 0].float()


class CrossAligned(Network):
    def __init__(self, vocabulary: Vocabulary, recipe: BaselineRecipe, memory: Any = None) -> None:
        super().__init__(vocabulary, recipe)
        hidden = recipe.style + recipe.content
        self.embedding, self.dropout = nn.Embedding(len(vocabulary), recipe.embedding), nn.Dropout(recipe.dropout)
        self.encoder, self.generator = (nn.GRU(recipe.embedding, hidden, batch_first=True) for _ in range(2))
        self.encoder_style, self.generator_style = (nn.Embedding(len(STYLES), recipe.style) for _ in range(2))
        self.projection = nn.Linear(hidden, len(vocabulary))
        self.discriminators = nn.ModuleList(Discriminator(hidden, recipe) for _ in STYLES)

    def steps(self, corpus: Corpus) -> list[Step]:
        """Those of a step are alike in length, so that length tells a discriminator nothing."""
        chance, size, steps = random.Random(0), self.recipe.batch_size, []
        texts = [corpus.headlines[side] + corpus.sentences[side] for side in STYLES]
        for _ in range(self.recipe.epochs):
            left, right = (sorted(chance.sample(own, min(map(len, texts))), key=len) for own in texts)
            epoch = [(left[at : at + size], right[at : at + size]) for at in range(0, len(left), size)]
            steps += chance.sample(epoch, len(epoch))
        return steps

    def loss(self, step: Step) -> Tensor:
        """L_rec + L_adv for the autoencoder (equations 2 to 4), and the discriminators' own loss, in one sum."""
        texts = [self.vocabulary.numbers(words) for side in step for words in side]
        sides = padded([[side] for side, own in enumerate(step) for _ in own])[:, 0]
        content = self._encode(list(map(_shuffled, texts)), sides)  # z ~ E(s, b)

        inputs, targets = padded([[GO, *text] for text in texts]), padded([[*text, EOS] for text in texts])
        first = self._first_state(content, sides)
        taught, _ = self.generator(self.dropout(self.embedding(inputs)), first[None])
        logits = self.projection(self.dropout(taught)).float().flatten(0, 1)
        reconstruction = functional.cross_entropy(logits, targets.flatten(), ignore_index=PAD, reduction="sum")

        real = torch.cat([first[:, None], taught], dim=1)  # [texts, positions, hidden]
        flipped = self._run_freely(self._first_state(content, 1 - sides), inputs.shape[1])
        caught, fooled, halves = [], [], (slice(None, len(step[0])), slice(len(step[0]), None))
        for judge, own, other in zip(self.discriminators, halves, halves[::-1], strict=True):
            caught.append(_surprise(judge(real[own].detach())) + _surprise(-judge(flipped[other].detach())))
            frozen = {name: weight.detach() for name, weight in judge.named_parameters()}
            fooled.append(_surprise(functional_call(judge, frozen, flipped[other])))
        is_heard = torch.stack(caught).detach().amax() < MAX_DISCRIMINATOR_LOSS
        return reconstruction / len(texts) + is_heard * sum(fooled) + sum(caught)

    def flip(self, words: Words, to_side: str) -> str:
        def step(last: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
            state = self.generator(self.embedding(last)[:, None], state[None])[1][0]
            return self.projection(state).log_softmax(dim=1), state

        side = padded([[STYLES.index(to_side)]])[:, 0]
        content = self._encode([self.vocabulary.numbers(words)], 1 - side)
        return self.vocabulary.text(beam_search(step, self._first_state(content, side)))

    def _encode(self, texts: Sequence[list[int]], sides: Tensor) -> Tensor:
        """The encoder reads backwards, so that it ends on the first word. Its last state's content part is z."""
        style = self.encoder_style(sides)
        first = functional.pad(style, (0, self.recipe.content))
        _, last = self.encoder(self.dropout(self.embedding(padded(texts).flip(1))), first[None])
        return last[0, :, self.recipe.style :]

    def _first_state(self, content: Tensor, sides: Tensor) -> Tensor:
        return torch.cat([self.generator_style(sides), content], dim=1)

    def _run_freely(self, state: Tensor, length: int) -> Tensor:
        """The generator's states as it feeds on its own soft samples, through which the gradient passes."""
        states, word = [state], self.embedding.weight[GO].expand(len(state), -1)
        for _ in range(length):
            states.append(self.generator(self.dropout(word)[:, None], states[-1][None])[1][0])
            logits = self.projection(self.dropout(states[-1])).float()
            gumbel = -(-torch.rand_like(logits).clamp_(min=1e-20).log_()).log_()
            sharp = (logits + gumbel) / TEMPERATURE
            # Far below the best, a probability would be subnormal, and a CPU is many times slower on those.
            word = (sharp - sharp.amax(dim=1, keepdim=True)).clamp(min=-30).softmax(dim=1) @ self.embedding.weight
        return torch.stack(states, dim=1)


def _shuffled(text: list[int]) -> list[int]:
    return [text[place] for place in (torch.arange(len(text)) + (SHUFFLE + 1) * torch.rand(len(text))).argsort()]


def _surprise(logits: Tensor) -> Tensor:
    return functional.softplus(-logits).mean()
