"""The pointer-generator of See et al. (2017), without coverage, trained on real pairs in both directions."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from p3core.flip.baselines.network import STYLES, Corpus, Network, beam_search, padded
from p3core.flip.baselines.recipes import BaselineRecipe
from p3core.flip.baselines.vocabulary import EOS, GO, PAD, UNK, Vocabulary, Words
from p3core.training.loop import Schedule, batches


class Example(NamedTuple):
    source: Words
    to_side: str
    target: Words


class PointerGenerator(Network):
    def __init__(self, vocabulary: Vocabulary, recipe: BaselineRecipe, memory: Any = None) -> None:
        super().__init__(vocabulary, recipe)
        hidden, width = 2 * (recipe.content // 2), recipe.embedding
        self.embedding, self.side = nn.Embedding(len(vocabulary), width), nn.Embedding(len(STYLES), hidden)
        self.encoder = nn.GRU(width, hidden // 2, batch_first=True, bidirectional=True)
        self.decoder, self.dropout = nn.GRU(width, hidden, batch_first=True), nn.Dropout(recipe.dropout)
        self.query, self.switch = nn.Linear(hidden, hidden), nn.Linear(2 * hidden + width, 1)
        self.projection = nn.Sequential(nn.Linear(2 * hidden, width), nn.Linear(width, len(vocabulary)))

    def examples(self, corpus: Corpus) -> list[Example]:
        return [
            e for left, right in corpus.pairs for e in (Example(left, "right", right), Example(right, "left", left))
        ]

    def steps(self, corpus: Corpus) -> list[list[Example]]:
        schedule = Schedule(self.recipe.epochs, 2 * self.recipe.batch_size, self.recipe.learning_rate)
        return batches(self.examples(corpus), lambda example: len(example.target), schedule)

    def loss(self, step: list[Example]) -> Tensor:
        sources, memory, state = self._encode(step)
        texts = [self.vocabulary.numbers(each.target, self.vocabulary.unknown(each.source)) for each in step]
        targets = padded([[*text, EOS] for text in texts])
        written, copied, _ = self._decode(padded([[GO, *text] for text in texts]), state, sources, memory)
        is_known = targets < len(self.vocabulary)
        likelihood = written.gather(2, (targets * is_known)[..., None])[..., 0] * is_known
        likelihood = likelihood + (copied * (sources[:, None] == targets[..., None])).sum(dim=2)  # their equation 9
        return -((likelihood + 1e-9).log() * (targets != PAD)).sum() / len(step)

    def flip(self, words: Words, to_side: str) -> str:
        sources, memory, first = self._encode([Example(words, to_side, [])])
        extra = self.vocabulary.unknown(words)

        def step(last: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
            places = sources.expand(len(last), -1)
            written, copied, state = self._decode(last[:, None], state, places, memory.expand(len(last), -1, -1))
            return functional.pad(written[:, 0], (0, len(extra))).scatter_add(1, places, copied[:, 0]).log(), state

        return self.vocabulary.text(beam_search(step, first), extra)

    def _encode(self, examples: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        sources = padded([self.vocabulary.numbers(e.source, self.vocabulary.unknown(e.source)) for e in examples])
        lengths = [len(example.source) for example in examples]
        memory, last = self.encoder(pack_padded_sequence(self._embed(sources), lengths, True, enforce_sorted=False))
        sides = padded([[STYLES.index(example.to_side)] for example in examples])[:, 0]
        return sources, pad_packed_sequence(memory, True)[0], torch.cat([*last], dim=1) + self.side(sides)

    def _decode(self, inputs: Tensor, state: Tensor, sources: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each step, the probabilities of writing each word and of copying each place. And the last state."""
        embedded = self._embed(inputs)
        states, last = self.decoder(embedded, state[None])
        affinity = (self.query(states) @ memory.transpose(1, 2)).float()
        attention = affinity.masked_fill(sources[:, None] == PAD, -torch.inf).softmax(dim=2)
        features = torch.cat([states, attention @ memory], dim=2)
        writes = self.switch(torch.cat([features, embedded], dim=2)).float().sigmoid()  # p_gen
        return (
            writes * self.projection(self.dropout(features)).float().softmax(dim=2),
            (1 - writes) * attention,
            last[0],
        )

    def _embed(self, numbers: Tensor) -> Tensor:
        return self.dropout(self.embedding(numbers.masked_fill(numbers >= len(self.vocabulary), UNK)))
