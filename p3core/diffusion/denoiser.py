"""Transformer_theta of equation 1: a RoBERTa-like model that reads a clean source and a noisy target."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from p3core.corpus.prose import split_sentences
from p3core.diffusion import simplex
from p3core.diffusion.settings import DiffusionRecipe
from p3core.diffusion.simplex import Noise, Sparse
from p3core.errors import ModelError
from p3core.inference.pretrained import checkpoint, on_device, quiet_transformers, tokenizer, torch_device
from p3core.stance.soft import expected

CANDIDATES = 64  # the top tokens per position that a sparse model uses for self-conditioning
_TIME_FILE = "time.safetensors"


class Source(NamedTuple):
    states: Tensor  # [batch, source positions, hidden], before the first layer
    mask: Tensor  # [batch, 1, 1, source + target positions]: False at the source's padding
    memory: list[tuple[Tensor, Tensor]]  # each layer's keys and values, if the source ignores the target


class Estimate(NamedTuple):
    logits: Tensor  # [batch, target positions, vocabulary or shortlist]
    likeliest: Tensor  # the largest of them, in order
    ids: Tensor  # and their tokens


class Denoiser(nn.Module):
    def __init__(self, name: str, recipe: DiffusionRecipe) -> None:
        """`name` is a pretrained base, or a folder that `save` wrote."""
        from transformers import AutoModelForMaskedLM, AutoTokenizer

        super().__init__()
        quiet_transformers()
        folder, self.recipe = checkpoint(name), recipe
        try:
            self.model = AutoModelForMaskedLM.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
            self._heads = self.model.base_model.encoder.layer[0].attention.self.num_attention_heads
            self._first_position = self.model.base_model.embeddings.padding_idx + 1
            self.model.lm_head.decoder  # noqa: B018
        except (AttributeError, ValueError, OSError) as error:
            raise ModelError(f"model {name} is not a RoBERTa-like masked language model in safetensors") from error
        config = self.model.config
        if (
            needed := self._first_position + recipe.source_tokens + recipe.target_tokens
        ) > config.max_position_embeddings:
            raise ModelError(f"model {name} has {config.max_position_embeddings} positions, but P³SUM needs {needed}")
        self._saved_tokenizer = AutoTokenizer.from_pretrained(folder)
        self.tokenizer = tokenizer(self._saved_tokenizer.backend_tokenizer, recipe.source_tokens)
        self._mask = self._saved_tokenizer.mask_token_id or self._saved_tokenizer.unk_token_id
        self.pad, self.end, self.vocabulary = config.pad_token_id, config.eos_token_id, config.vocab_size
        self.model.get_input_embeddings().requires_grad_(recipe.trains_embeddings)
        self.time = nn.Linear(1, config.hidden_size)
        nn.init.zeros_(self.time.weight)  # so that it initially behaves like its base model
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
        return self._padded([[*self._fitted(summary), self.end] for summary in summaries], self.recipe.target_tokens)

    def texts(self, targets: Tensor) -> list[str]:
        """Decode the targets. A character that takes several tokens is dropped if some of them are missing."""
        rows = (row[: row.index(self.end)] if self.end in row else row for row in targets.tolist())
        return [" ".join(self.tokenizer.decode(row).replace("\ufffd", "").split()) for row in rows]

    def encode(self, ids: Tensor) -> Source:
        """Embed the source and, if it does not attend to the target, cache each layer's keys and values.

        Gradients then flow only through those keys and values, which saves most of the source's backward pass.
        """
        seen, memory = (ids != self.pad)[:, None, None], []
        states = first = self._placed(self.model.get_input_embeddings()(ids), 0)
        layers = self.model.base_model.encoder.layer
        for layer in layers if self.recipe.is_source_blind else ():
            memory.append(self._keys_and_values(layer, states))
            if layer is not layers[-1]:
                with torch.no_grad():
                    states = self._attend(layer, states, *memory[-1], seen)
        return Source(first, functional.pad(seen, (0, self.recipe.target_tokens), value=True), memory)

    def noised(self, tokens: Tensor, time: Tensor, noise: Noise) -> Tensor | Sparse:
        """S_t, in the form that this model reads."""
        if not self.recipe.is_sparse:
            return simplex.noised(tokens, time, noise.uniform(tokens.shape[1], self.vocabulary))
        rivals = min(simplex.RIVALS, self.vocabulary - 1)
        return simplex.posterior(tokens, time, noise.uniform(tokens.shape[1], 2 * rivals + 1), self.vocabulary)

    def logits(self, states: Tensor) -> Tensor:
        return self.model.lm_head.decoder(states).float()

    def estimate(self, states: Tensor, candidates: int = CANDIDATES) -> Estimate:
        logits = self.logits(states)
        return Estimate(logits, *logits.topk(min(candidates or self.vocabulary, self.vocabulary)))

    def forward(self, source: Source, noisy: Tensor | Sparse, earlier: Estimate | None, time: Tensor) -> Tensor:
        """The hidden states from which `logits` predicts the clean target: [batch, target positions, hidden]."""
        embedded = self._embedded(noisy, earlier) + self.time(time[:, None, None])
        states = self._placed(embedded, self.recipe.source_tokens)
        if not source.memory:
            states = torch.cat([source.states, states], dim=1)
        for index, layer in enumerate(self.model.base_model.encoder.layer):
            keys, values = self._keys_and_values(layer, states)
            if source.memory:
                keys, values = (
                    torch.cat(pair, dim=2) for pair in zip(source.memory[index], (keys, values), strict=True)
                )
            states = self._attend(layer, states, keys, values, source.mask)
        head = self.model.lm_head
        return head.layer_norm(functional.gelu(head.dense(states[:, -self.recipe.target_tokens :])))

    def _embedded(self, noisy: Tensor | Sparse, earlier: Estimate | None) -> Tensor:
        table = self.model.get_input_embeddings().weight
        if isinstance(noisy, Tensor):
            return (noisy if earlier is None else (noisy + earlier.logits) / 2).softmax(dim=-1) @ table
        # The uncertain share of each token goes to the mask token, which the base model already knows how to fill in.
        doubtful, sure = table[self._mask], noisy.weights.square()
        if earlier is not None:
            likely = earlier.likeliest[..., :CANDIDATES].softmax(dim=-1)
            doubtful = (doubtful + expected(table, earlier.ids[..., :CANDIDATES], likely)) / 2
        return expected(table, noisy.ids, sure) + (1 - sure.sum(dim=-1, keepdim=True)) * doubtful

    def _fitted(self, summary: str) -> list[int]:
        """The tokens of as many whole sentences as fit in the target, or else the start of the first sentence."""
        room = self.recipe.target_tokens - 1
        found = self.tokenizer.encode(summary, add_special_tokens=False)
        if len(found) > room and (whole := split_sentences(summary[: found.offsets[room][1]])[:-1]):
            found = self.tokenizer.encode(" ".join(whole), add_special_tokens=False)
        return found.ids[:room]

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
        return on_device([row + [self.pad] * (length - len(row)) for row in rows])
