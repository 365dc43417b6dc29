"""An encoder-decoder checkpoint on CTranslate2 int8, giving several candidates for each text."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from p3core.pretrained import checkpoint, converted, cores, device, tokenizer


class Seq2Seq:
    def __init__(self, name: str, adapter: Path | None = None) -> None:
        import ctranslate2

        folder, source = converted(name, adapter), checkpoint(name)
        self.config: dict[str, Any] = {}  # the checkpoint's own decoding settings among them
        for file in filter(Path.exists, (source / "config.json", source / "generation_config.json")):
            self.config |= json.loads(file.read_bytes())
        self._tokenizer = tokenizer(folder, self.config.get("max_position_embeddings", 512))
        self._model = ctranslate2.Translator(str(folder), device(), compute_type="auto", intra_threads=cores())
        # BART opens every output with <s>, which CTranslate2 does not add.
        first = self.config.get("forced_bos_token_id")
        if first is None and self.config.get("model_type") == "bart":
            first = self.config["bos_token_id"]
        self._prefix = [] if first is None else [self._tokenizer.id_to_token(first)]

    def generate(self, texts: Sequence[str], beams: int, candidates: int = 1, **options: Any) -> list[list[str]]:
        """The best `candidates` of a beam search for each text, best first. `options` are CTranslate2's."""
        if not texts:
            return []
        results = self._model.translate_batch(
            [encoding.tokens for encoding in self._tokenizer.encode_batch(list(texts))],
            target_prefix=[self._prefix] * len(texts),
            beam_size=beams,
            num_hypotheses=candidates,
            max_input_length=0,
            **options,
        )
        return [[self._decode(tokens) for tokens in result.hypotheses] for result in results]

    def likelihoods(self, texts: Sequence[str], outputs: Sequence[str]) -> list[float]:
        """The log-probability that the model writes each output for its text."""
        sources, targets = (
            [each.tokens for each in self._tokenizer.encode_batch(list(part))] for part in (texts, outputs)
        )
        results = self._model.score_batch(
            sources, [tokens[:-1] for tokens in targets], max_batch_size=16
        )  # it adds the end
        return [sum(result.log_probs) for result in results]

    def _decode(self, tokens: list[str]) -> str:
        ids = [found for found in map(self._tokenizer.token_to_id, tokens) if found is not None]
        return " ".join(self._tokenizer.decode(ids).split())
