"""Transformer_theta of equation 1: a RoBERTa-like model that reads a clean source and a noisy target."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from p3core.diffusion.settings import Recipe
from p3core.errors import ModelError
from p3core.pretrained import checkpoint, quiet_transformers, tokenizer, torch_device

_TIME_FILE = "time.safetensors"


class Source(NamedTuple):
    states: Tensor  # [batch, source positions, hidden], before the first layer
    mask: Tensor  # [batch, 1, 1, source + target positions]: False at the source's padding
    memory: list[tuple[Tensor, Tensor]]  # each layer's keys and values, where the source is blind to the target


class Denoiser(nn.Module):
    def __init__(self, name: str, recipe: Recipe) -> None:
        """`name` is a pretrained base, or a folder that `save` wrote."""
        from transformers import AutoModelForMaskedLM, AutoTokenizer

        super().__init__()
        quiet_transformers()
        folder, self.recipe = checkpoint(name), recipe
        try:
            self.model = AutoModelForMaskedLM.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
            self._heads = self.model.base_model.encoder.layer[0].attention.self.num_attention_heads
            self._first_position = self.model.base_model.embeddings.padding_idx + 1
            self.model.lm_head  # noqa: B018
        except (AttributeError, ValueError, OSError) as error:
            raise ModelError(f"model {name} is no masked language model like RoBERTa, in safetensors") from error
        config = self.model.config
        if (
            needed := self._first_position + recipe.source_tokens + recipe.target_tokens
        ) > config.max_position_embeddings:
            raise ModelError(f"model {name} has {config.max_position_embeddings} positions, and this takes {needed}")
        self._saved_tokenizer = AutoTokenizer.from_pretrained(folder)
        self.tokenizer = tokenizer(self._saved_tokenizer.backend_tokenizer, recipe.source_tokens)
        self.pad, self.end, self.vocabulary = config.pad_token_id, config.eos_token_id, config.vocab_size
        self.model.get_input_embeddings().requires_grad_(recipe.trains_embeddings)
        self.time = nn.Linear(1, config.hidden_size)
        nn.init.zeros_(self.time.weight)  # so that it starts as its base
        nn.init.zeros_(self.time.bias)
        if (folder / _TIME_FILE).exists():
            self.time.load_state_dict(load_file(folder / _TIME_FILE))
        self.to(torch_device()).eval()

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._saved_tokenizer.save_pretrained(folder)
        save_file(self.time.state_dict(), folder / _TIME_FILE)

    def source_ids(self, articles: Sequence[str]) -> Tensor:
        rows = [each.ids for each in self.tokenizer.encode_batch(list(articles))]
        return self._padded(rows, max(map(len, rows)))

    def target_ids(self, summaries: Sequence[str]) -> Tensor:
        """Padding is noised and predicted like any token, which is how a summary's length is learned."""
        found = self.tokenizer.encode_batch(list(summaries), add_special_tokens=False)
        return self._padded(
            [[*e.ids[: self.recipe.target_tokens - 1], self.end] for e in found], self.recipe.target_tokens
        )

    def texts(self, targets: Tensor) -> list[str]:
        rows = (row[: row.index(self.end)] if self.end in row else row for row in targets.tolist())
        return [" ".join(self.tokenizer.decode(row).split()) for row in rows]

    def encode(self, ids: Tensor) -> Source:
        seen, memory = (ids != self.pad)[:, None, None], []
        states = first = self._placed(self.model.get_input_embeddings()(ids), 0)
        layers = self.model.base_model.encoder.layer
        for layer in layers if self.recipe.is_source_blind else ():
            memory.append(self._keys_and_values(layer, states))
            if layer is not layers[-1]:
                states = self._attend(layer, states, *memory[-1], seen)
        return Source(first, functional.pad(seen, (0, self.recipe.target_tokens), value=True), memory)

    def forward(self, source: Source, simplex: Tensor, time: Tensor) -> Tensor:
        """The logits of the clean target [batch, target positions, vocabulary], from sm(S_t) of that shape."""
        states = self._placed(self._embedded(simplex) + self.time(time[:, None, None]), self.recipe.source_tokens)
        if not source.memory:
            states = torch.cat([source.states, states], dim=1)
        for index, layer in enumerate(self.model.base_model.encoder.layer):
            keys, values = self._keys_and_values(layer, states)
            if source.memory:
                keys, values = (
                    torch.cat(pair, dim=2) for pair in zip(source.memory[index], (keys, values), strict=True)
                )
            states = self._attend(layer, states, keys, values, source.mask)
        return self.model.lm_head(states[:, -self.recipe.target_tokens :]).float()

    def conditioned(self, noisy: Tensor, estimate: Tensor | None) -> Tensor:
        """Self-conditioning: sm of S_t, averaged with an earlier estimate of the clean logits where there is one."""
        if estimate is None:
            return noisy.softmax(dim=-1)
        if self.recipe.averages_logits:
            return ((noisy + estimate) / 2).softmax(dim=-1)
        return (noisy.softmax(dim=-1) + estimate.softmax(dim=-1)) / 2

    def _embedded(self, simplex: Tensor) -> Tensor:
        table = self.model.get_input_embeddings().weight
        if not self.recipe.is_rescaled:
            return simplex @ table
        # Noise spreads most of a position's weight evenly, which adds only the mean embedding.
        mean = table.mean(dim=0)
        length = (table[:: max(len(table) // 500, 1)] - mean).norm(dim=1).mean()
        return mean + length * functional.normalize(simplex @ table - mean, dim=-1)

    def _placed(self, embedded: Tensor, start: int) -> Tensor:
        positions = torch.arange(embedded.shape[1], device=embedded.device) + self._first_position + start
        return self.model.base_model.embeddings(
            inputs_embeds=embedded, position_ids=positions.expand(len(embedded), -1)
        )

    def _keys_and_values(self, layer: Any, states: Tensor) -> tuple[Tensor, Tensor]:
        return self._split(layer.attention.self.key(states)), self._split(layer.attention.self.value(states))

    def _attend(self, layer: Any, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        read = functional.scaled_dot_product_attention(
            self._split(layer.attention.self.query(states)), keys, values, mask
        )
        states = layer.attention.output(read.transpose(1, 2).flatten(2), states)
        return layer.output(layer.intermediate(states), states)

    def _split(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self._heads, -1)).transpose(1, 2)  # [batch, heads, positions, width]

    def _padded(self, rows: list[list[int]], length: int) -> Tensor:
        return torch.tensor([row + [self.pad] * (length - len(row)) for row in rows], device=torch_device())
