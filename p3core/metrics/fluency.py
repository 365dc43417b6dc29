"""How fluent a text is, according to a small language model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from p3core.inference.pretrained import converted, cores, device, tokenizer
from p3core.metrics import Scores

MAX_TOKENS = 256


class Fluency:
    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        import ctranslate2

        folder = converted(self._name)
        model = ctranslate2.Generator(str(folder), device(), compute_type="auto", intra_threads=cores())
        return model, tokenizer(folder, MAX_TOKENS)

    def __call__(self, inputs: Sequence[str], outputs: Sequence[str]) -> Scores:
        """`surprisal` is the mean negative log-probability of a token: the lower, the more fluent."""
        model, words = self._parts
        results = model.score_batch([words.encode(f"\n{output}").tokens for output in outputs], max_batch_size=4)
        return {"surprisal": [-sum(each.log_probs) / (len(each.log_probs) or 1) for each in results]}
