"""Sentence embeddings of short texts, on CTranslate2 int8."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from p3core.inference import pretrained
from p3core.sequences import in_batches

if TYPE_CHECKING:
    import ctranslate2
    from tokenizers import Tokenizer

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 64
_CHUNK = 2048  # texts that are tokenised and sorted by length together


class Encoder:
    """Mean-pooled unit vectors. The model is loaded on first use."""

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self.name = name
        self.embedded = 0  # texts that went through the model

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text: (texts, dimensions)."""
        return np.vstack([self._embed(some) for some in in_batches(texts, _CHUNK)])

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        tokenizer, model = self._loaded
        ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(list(texts))]
        order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        size = 16 if model.device == "cpu" else 256
        pooled = {}
        # With no padding, a text's vector does not depend on the others in its batch.
        alike = groupby(order, key=lambda row: len(ids[row]))
        for batch in (batch for _, rows in alike for batch in in_batches(rows, size)):
            states = model.forward_batch([ids[row] for row in batch]).last_hidden_state
            if model.device != "cpu":
                from ctranslate2 import Device

                states = states.to_device(Device.cpu)
            for row, state in zip(batch, np.asarray(states), strict=True):
                pooled[row] = state.mean(axis=0)
        self.embedded += len(ids)
        vectors = np.stack([pooled[row] for row in range(len(ids))])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @cached_property
    def _loaded(self) -> tuple["Tokenizer", "ctranslate2.Encoder"]:
        import ctranslate2

        folder = pretrained.converted(self.name)
        model = ctranslate2.Encoder(
            str(folder), device=pretrained.device(), compute_type="int8_float32", intra_threads=pretrained.cores()
        )
        return pretrained.tokenizer(folder, MAX_TOKENS), model
