"""Stance models that read distributions over tokens, so that a sampler can follow their gradient.

A distribution is given by its candidates, likeliest first: `ids` and `weights` [batch, positions, candidates].
The result is log-probabilities [batch, sides]. Nothing is read back from the device.
"""

from collections.abc import Callable
from copy import copy, deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from p3core.corpus.words import hash_words
from p3core.errors import ModelError
from p3core.inference.int8 import quantize
from p3core.inference.pretrained import on_device, torch_device
from p3core.records import SIDES
from p3core.stance.bag import BagStance
from p3core.stance.calibration import Calibration
from p3core.stance.encoder import EncoderStance
from p3core.stance.model import StanceModel
from p3core.stance.rubric import LABELS, side_of_label
from p3core.stance.transformer import TransformerStance

SoftStance = Callable[[Tensor, Tensor], Tensor]


def soften(model: StanceModel, tokenizer: Any, words: int, is_int8: bool = False) -> SoftStance:
    """A differentiable form of `model` for this `tokenizers.Tokenizer`, calibrated for texts of about `words` words."""
    soft: SoftStance
    if isinstance(model, EncoderStance):
        model = _in_torch(model)
    if isinstance(model, TransformerStance):
        soft = _SoftTransformer(model, tokenizer, is_int8)
    elif isinstance(model, BagStance) and model.kind == "linear":
        soft = _SoftLinear(model, tokenizer)
    else:
        raise ModelError("this stance model cannot guide by gradients. Use a linear or a transformer model.")
    scale, offsets = (on_device(each).float() for each in model.calibration.at([words]))
    return lambda ids, weights: (soft(ids, weights) * scale + offsets).log_softmax(dim=-1)


def _in_torch(model: EncoderStance) -> TransformerStance:
    """The same model in torch, because ONNX Runtime gives no gradients.

    A side's probability is the sum of its slants'.
    """
    from p3core.stance.network import open_encoder

    network = open_encoder(model.base, model.adapter)[0].merge_and_unload()
    sides = [*map(side_of_label, LABELS), *[None] * len(SIDES)]
    return TransformerStance(network, model.reader, sides, Calibration())


def expected(table: Tensor, ids: Tensor, weights: Tensor) -> Tensor:
    """The weighted sum of each position's candidates' rows: [batch, positions, columns]."""
    sums = embedding_bag(ids.flatten(0, 1), table.to(weights), per_sample_weights=weights.flatten(0, 1), mode="sum")
    return sums.unflatten(0, ids.shape[:2])


class _SoftLinear:
    """The model's weights for single words. A token that starts a word stands for that word."""

    def __init__(self, model: BagStance, tokenizer: Any) -> None:
        # After another word, only a token that starts a word has a space before it.
        before = tokenizer.encode("a", add_special_tokens=False).ids
        spelt = tokenizer.decode_batch([[*before, token] for token in range(tokenizer.get_vocab_size())])
        rows, columns = model.vocabulary.find([hash_words(text.strip().partition(" ")[2]) for text in spelt])
        scales, table = model.vocabulary.scales[columns, None], np.zeros((len(spelt), len(model.bias) + 1), np.float32)
        np.add.at(table, rows, np.hstack([model.weights[columns] * scales, scales**2]))
        self._table, self._bias = (on_device(each) for each in (table, model.bias))

    def __call__(self, ids: Tensor, weights: Tensor) -> Tensor:
        sums = expected(self._table, ids, weights).sum(dim=1)
        return sums[:, :-1] / (sums[:, -1:] + 1e-3).sqrt() + self._bias  # a text's features have length 1


class _SoftTransformer:
    """Positions whose likeliest token is padding, or marks a start or an end, are skipped. Names are not masked."""

    def __init__(self, model: TransformerStance, tokenizer: Any, is_int8: bool) -> None:
        from transformers import MODEL_FOR_MASKED_LM_MAPPING

        config, reader = model.network.config, model.reader
        if config.is_encoder_decoder or type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
            raise ModelError(f"a {config.model_type} classifier cannot guide by gradients. Use one like RoBERTa.")
        if reader.tokenizer.get_vocab() != tokenizer.get_vocab():
            raise ModelError("the guide must use the same tokenizer as the diffusion model")
        if is_int8:
            model = copy(model)  # so that quantising does not change the guide's other predictions
            quantize(network := deepcopy(model.network).float())
            model.network = network
        self._model, self._table = model, model.network.get_input_embeddings().weight.float()
        self._is_word = torch.ones(len(self._table), dtype=torch.long, device=torch_device())
        self._is_word[[*reader.before, *reader.after, reader.pad, *_marks(reader.tokenizer)]] = 0
        self._before, self._after = self._table[reader.before], self._table[reader.after]

    def __call__(self, ids: Tensor, weights: Tensor) -> Tensor:
        before, after = (frame.to(weights).expand(len(ids), -1, -1) for frame in (self._before, self._after))
        embedded = torch.cat([before, expected(self._table, ids, weights), after], dim=1)
        mask = torch.nn.functional.pad(self._is_word[ids[..., 0]], (before.shape[1], after.shape[1]), value=1)
        # With an additive 4D mask, transformers does not copy the mask to the CPU to inspect it.
        blocked = (1 - mask[:, None, None]).to(self._model.network.dtype) * torch.finfo(self._model.network.dtype).min
        inputs = {"inputs_embeds": embedded, "attention_mask": blocked}
        return self._model.side_logits(**{name: each.to(self._model.network.dtype) for name, each in inputs.items()})


def _marks(tokenizer: Any) -> list[int]:
    """The special tokens, except the one for unknown words."""
    added = tokenizer.get_added_tokens_decoder()
    return [number for number, token in added.items() if token.special and "unk" not in token.content.lower()]
