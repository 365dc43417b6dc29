"""What every summary method is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from p3core.corpus.prose import sentences
from p3core.entailment import Entailment
from p3core.selection import Output
from p3core.seq2seq import Seq2Seq
from p3core.stance.model import StanceModel

MIN_WORDS = 80  # asked to shorten less than this, a model pads its summary with things it makes up


def is_short(prose: str) -> bool:
    return prose.count(" ") + 1 < MIN_WORDS


@dataclass
class Tools:
    """What methods may use. The judge is not among them."""

    guide: StanceModel
    guide_id: str
    checkpoint: str
    entailment_checkpoint: str

    @cached_property
    def model(self) -> Seq2Seq:
        return Seq2Seq(self.checkpoint)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(self.entailment_checkpoint)


class Summarizer:
    name: ClassVar[str]
    is_baseline: ClassVar[bool] = True
    batch_size: ClassVar[int] = 8  # about what two cores write in 20 seconds

    def __init__(self, tools: Tools) -> None:
        self.tools = tools

    @property
    def model_id(self) -> str | None:
        return self.tools.checkpoint

    @property
    def settings(self) -> dict[str, Any]:
        """Everything else that the output depends on."""
        return {}

    def __call__(self, texts: Sequence[str | None]) -> list[Output]:
        """An output for each text. One that is as short as a summary is its own, marked as a fallback."""
        outputs: dict[int, Output] = {}
        for index, text in enumerate(texts):
            prose = " ".join(sentences(text or ""))
            if not prose:
                outputs[index] = Output(None, "the article has no text")
            elif self.model_id and is_short(prose):
                outputs[index] = Output(prose, f"the text has under {MIN_WORDS} words, so it is its own summary")
        rest = {index: text for index, text in enumerate(texts) if text and index not in outputs}
        if rest:
            outputs |= zip(rest, self.write(list(rest.values())), strict=True)
        return [outputs[index] for index in range(len(texts))]

    def write(self, texts: list[str]) -> list[Output]:
        raise NotImplementedError
