"""`plain`: the checkpoint as its authors set it up, on as much of the article as it can read."""

from typing import Any

from p3core.selection import Output
from p3core.seq2seq import Seq2Seq
from p3core.summarize.method import Summarizer


def decoding(model: Seq2Seq) -> dict[str, Any]:
    """The checkpoint's own decoding settings, in CTranslate2's terms."""
    return {
        "min_decoding_length": model.config.get("min_length") or 1,
        "max_decoding_length": model.config.get("max_length") or 142,
        "length_penalty": model.config.get("length_penalty") or 1.0,
        "no_repeat_ngram_size": model.config.get("no_repeat_ngram_size") or 0,
    }


class Plain(Summarizer):
    name = "plain"
    batch_size = 4

    def write(self, texts: list[str]) -> list[Output]:
        model = self.tools.model
        found = model.generate(texts, model.config.get("num_beams") or 4, **decoding(model))
        return [Output(best) if best else Output(None, "the model wrote nothing") for best, *_ in found]
