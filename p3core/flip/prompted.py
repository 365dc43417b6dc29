"""`prompted`: an instruct model is asked for flips, and the first that passes the gates is taken."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from p3core.flip.gates import GATES_VERSION, Gates
from p3core.flip.method import NO_FRAMING, Flipper
from p3core.flip.teaching import UNFRAMED
from p3core.inference.language_model import LanguageModel, load_language_model
from p3core.inference.selection import NO_ANSWER, Output, select

CANDIDATES = 4
VOICES = {"left": "a left-leaning", "center": "a strictly neutral", "right": "a right-leaning"}
INSTRUCTION = (
    "Reword this {thing} as {voice} US news outlet would put it. Change only the framing: terms, emphasis and tone. "
    "Keep every name, number, date, quotation and negation, and add no fact. Answer with the new {thing} alone, "
    f'or with "{UNFRAMED}" if it has no political framing.'
)


class Prompted(Flipper):
    kind = "prompted"
    takes = "MODEL"
    is_baseline = False
    batch_size = 4

    @property
    def model_id(self) -> str:
        return self.argument or self.tools.language_model.model

    @property
    def settings(self) -> dict[str, Any]:
        model = self.tools.language_model
        own = {"instruction": INSTRUCTION, "candidates": CANDIDATES, "url": model.url, "gates": GATES_VERSION}
        return {**own, "int8": model.int8, "entailment": self.tools.entailment_checkpoint}

    @property
    def checkpoints(self) -> list[str]:
        return self.tools.checkpoints + ([] if self.tools.language_model.url else [self.model_id])

    @cached_property
    def _model(self) -> LanguageModel:
        return load_language_model(replace(self.tools.language_model, model=self.model_id))

    def write(self, requests: list[tuple[str, str]], thing: str = "headline") -> list[Output]:
        prompts = [f"{INSTRUCTION.format(thing=thing, voice=VOICES[side])}\n\n{text}" for text, side in requests]
        longest = max(len(text.split()) for text, _ in requests)
        answers = self._model.answer(prompts, 2 * longest + 16, CANDIDATES)
        return [self._gated(*request, list(map(_bare, each))) for request, each in zip(requests, answers, strict=True)]

    def write_sentences(self, sentences: list[str], to_side: str) -> list[Output]:
        return self.write([(sentence, to_side) for sentence in sentences], "sentence")

    def _gated(self, text: str, to_side: str, candidates: list[str]) -> Output:
        if not any(candidates):
            return Output(None, NO_ANSWER)
        if candidates[0].lower().rstrip(".") == UNFRAMED:
            return Output(None, NO_FRAMING)
        if why := self.tools.why_unframed(text):
            return Output(None, why)
        gates = Gates(text, self.tools.lexicon, self.tools.entailment, to_side)
        return select(candidates, [0] * len(candidates), [gates.adds_no_clause, *gates.all()])


def _bare(answer: str) -> str:
    """Its last line, without the quotation marks or bold type that models put round it."""
    line = answer.rpartition("\n")[2].strip("* ")
    return line[1:-1] if line.startswith(('"', "“")) and line.endswith(('"', "”")) and '"' not in line[1:-1] else line
