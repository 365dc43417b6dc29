"""An instruct model is asked for a summary: as in P³SUM's baselines, or by the rubric of the teaching data."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from p3core.corpus.furniture import own_sentences
from p3core.inference.language_model import LanguageModel, load_language_model
from p3core.summarize.method import Summarizer, without_cut_off_end
from p3core.summarize.plain import PRESERVE

WORDS = 60
RUBRIC = """Summarize this news article in about {words} words, which a reader could use \
instead of the article, and which its author would sign.
- The main news or thesis comes first.
- Lean as the article does, no more and no less: the same side's view leads, with the author's own key terms. An even \
article gets an even summary, with both sides. A column's claims stay claims of its author: "The author argues ...".
- Every fact is in the text. What someone says stays attributed. Names and numbers are exact. Add nothing from memory.
- It stands alone: no "he", "the bill" or "the allegation" before it has been introduced. No outlet's name, byline or \
caption.
- Give one fact a sentence where you can, in the article's own phrases.
Answer with the summary alone."""


class Prompted(Summarizer):
    kind = "prompted"
    takes = "MODEL"
    batch_size = 4
    instruction = "Summarize this news article in about {words} words."

    @property
    def model_id(self) -> str:
        return self.argument or self.tools.language_model.model

    @property
    def settings(self) -> dict[str, Any]:
        own = self.tools.language_model
        return {"instruction": self._instruction, "input_words": own.input_words, "url": own.url, "int8": own.int8}

    @property
    def checkpoints(self) -> list[str]:
        return [] if self.tools.language_model.url else [self.model_id]

    @property
    def is_large(self) -> bool:
        return bool(self.tools.language_model.url)

    @property
    def _instruction(self) -> str:
        return self.instruction.format(words=self.tools.words or WORDS)

    @cached_property
    def _model(self) -> LanguageModel:
        return load_language_model(replace(self.tools.language_model, model=self.model_id))

    def drafts(self, texts: list[str], count: int) -> list[list[str]]:
        openings = (" ".join(own_sentences(text)).split(" ")[: self.tools.language_model.input_words] for text in texts)
        prompts = [f"{self._instruction}\n\nArticle: {' '.join(words)}" for words in openings]
        answers = self._model.answer(prompts, 2 * (self.tools.words or WORDS), count)
        return [[" ".join(without_cut_off_end(answer)) for answer in each] for each in answers]


class PromptedPreserve(Prompted):
    kind = "prompted-preserve"
    instruction = f"{Prompted.instruction} {PRESERVE}"


class PromptedRubric(Prompted):
    kind = "prompted-rubric"
    instruction = RUBRIC

    def drafts(self, texts: list[str], count: int) -> list[list[str]]:
        """A model that can follow the rubric seldom needs a third try, and each is paid for."""
        return super().drafts(texts, min(count, 2))
