"""What every summary method is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from p3core.corpus.furniture import own_sentences
from p3core.corpus.prose import is_finished, split_sentences
from p3core.diffusion.settings import Sampling
from p3core.inference.defaults import ENTAILMENT_MODEL, SUMMARY_MODEL
from p3core.inference.entailment import Entailment
from p3core.inference.language_model import LanguageModelSettings
from p3core.inference.methods import Method
from p3core.inference.selection import NO_ANSWER, Output
from p3core.inference.seq2seq import Writer, load_writer
from p3core.stance.model import StanceModel
from p3core.training.cards import STARTERS, Model, untrained

MIN_WORDS = 80  # asked to shorten less than this, a model pads its summary with things it makes up


def is_short(prose: str) -> bool:
    return prose.count(" ") + 1 < MIN_WORDS


def without_cut_off_end(draft: str) -> list[str]:
    """A model's sentences, without a last one that the length limit cut off."""
    parts = split_sentences(draft)
    return parts if len(parts) < 2 or is_finished(parts[-1]) else parts[:-1]


@dataclass
class Tools:
    """What methods may use and share. The judge is not among them."""

    guide: StanceModel
    guide_id: str
    checkpoint: str = SUMMARY_MODEL
    entailment_checkpoint: str = ENTAILMENT_MODEL
    language_model: LanguageModelSettings = field(default_factory=LanguageModelSettings)
    words: int | None = None  # about how long a summary is to be. None leaves it to each method
    sampling: Sampling = field(default_factory=Sampling)
    trained: Callable[[str], Model] = untrained  # the current model of a role that has no starter
    written: Callable[["Summarizer", list[str]], dict[str, str]] = lambda *_: {}  # its stored summaries, by text
    chooser: Model = field(default_factory=lambda: Model.at(STARTERS / "summarizer"))
    summary_writer: str | None = None  # the method that writes for `guided`, in place of the chooser and editor
    _writers: dict[str, Writer] = field(default_factory=dict, init=False)

    def writer(self, checkpoint: str) -> Writer:
        if checkpoint not in self._writers:
            self._writers[checkpoint] = load_writer(checkpoint)
        return self._writers[checkpoint]

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(self.entailment_checkpoint)


class Summarizer(Method):
    batch_size = 8
    drafter: "Summarizer | None" = None  # whose summary it revises

    def __init__(self, tools: Tools, argument: str = "") -> None:
        super().__init__(argument)
        self.tools = tools

    @property
    def settings(self) -> dict[str, Any]:
        return {"words": self.tools.words} if self.tools.words else {}

    @property
    def is_large(self) -> bool:
        """Whether a large language model writes, whose sentences join more facts than the checker can follow."""
        return False

    def __call__(self, texts: Sequence[str | None], headlines: Sequence[str | None] = ()) -> list[Output]:
        """An output for each text. One that is as short as a summary is its own, marked as a fallback.

        The `headlines`, where there are any, help some methods to find the main news.
        """
        outputs: dict[int, Output] = {}
        for index, text in enumerate(texts):
            prose = " ".join(own_sentences(text or ""))
            if not prose:
                outputs[index] = Output(None, "the article has no text")
            elif self.model_id and is_short(prose):
                outputs[index] = Output(prose, f"the text has under {MIN_WORDS} words, so it is its own summary")
        rest = {index: text for index, text in enumerate(texts) if text and index not in outputs}
        if rest:
            titles = [headlines[index] if headlines else None for index in rest]
            outputs |= zip(rest, self.write(list(rest.values()), titles), strict=True)
        return [outputs[index] for index in range(len(texts))]

    def write(self, texts: list[str], headlines: Sequence[str | None]) -> list[Output]:
        """By default, each text's first draft."""
        return [Output(best) if best else Output(None, NO_ANSWER) for best, *_ in self.drafts(texts, 1)]

    def drafts(self, texts: list[str], count: int) -> list[list[str]]:
        """Up to `count` candidates for each text, best first. A method defines this or `write`."""
        return [[output.text or ""] for output in self.write(texts, [None] * len(texts))]
