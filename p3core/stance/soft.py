"""A linear stance model that reads distributions over tokens, so that a sampler can follow its gradient."""

from typing import Any

import numpy as np
import torch

from p3core.corpus.words import hash_words
from p3core.errors import ModelError
from p3core.stance.bag import BagStance


class SoftLinear:
    """Exact on the likeliest tokens, and linear round them: a token that is a word adds that word's own weight."""

    def __init__(self, model: BagStance, tokenizer: Any) -> None:
        """`tokenizer` is a `tokenizers.Tokenizer`."""
        if model.kind != "linear":
            raise ModelError(f"a {model.kind} model cannot guide by gradients. Use a linear or a transformer model.")
        self.model, self.tokenizer = model, tokenizer
        # After another word, only a token that starts a word has a space before it.
        before = tokenizer.encode("a", add_special_tokens=False).ids
        spelt = tokenizer.decode_batch([[*before, token] for token in range(tokenizer.get_vocab_size())])
        words = [hash_words(text.strip().partition(" ")[2]) for text in spelt]
        rows, columns = model.vocabulary.find(words)
        table = np.zeros((len(words), len(model.bias)))
        np.add.at(table, rows, model.weights[columns] * model.vocabulary.scales[columns, None])
        self._table = torch.from_numpy(table)  # [vocabulary, sides]

    def soft_logits(self, tokens: torch.Tensor) -> torch.Tensor:
        """Calibrated log-probabilities [batch, sides] of distributions over tokens [batch, positions, vocabulary]."""
        if tokens.shape[-1] < len(self._table):
            raise ModelError(f"the tokenizer has {len(self._table):,} tokens, not {tokens.shape[-1]:,}")
        likeliest, table = tokens.argmax(dim=-1).clamp(max=len(self._table) - 1), self._table.to(tokens)
        texts, vocabulary = self.tokenizer.decode_batch(likeliest.tolist()), self.model.vocabulary
        logits, words = self.model.logits(texts)
        rows, columns = vocabulary.find(list(map(hash_words, texts)))
        norms = np.sqrt(np.bincount(rows, vocabulary.scales[columns] ** 2, len(texts))).clip(min=1)[:, None]
        moved = (tokens[..., : len(table)] @ table - table[likeliest]).sum(dim=1) / tokens.new_tensor(norms)
        scales, offsets = map(tokens.new_tensor, self.model.calibration.at(words))
        return ((tokens.new_tensor(logits) + moved) * scales + offsets).log_softmax(dim=-1)
