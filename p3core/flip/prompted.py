"""`prompted`: an instruct model gets the rubric and examples, and the checker chooses among its flips."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from p3core.flip.checked import NO_FRAMING, Checked, Standard
from p3core.flip.checker import Verdict
from p3core.flip.gates import Gates
from p3core.flip.page import UNFRAMED, Page
from p3core.hashing import digest
from p3core.language_model import LanguageModel, load_language_model
from p3core.selection import NO_ANSWER, Output

CANDIDATES = 4
VOICES = {"left": "a sharp editor on the left", "center": "a wire service", "right": "a sharp editor on the right"}
_HEADLINES = ("County adds a fee on plastic bags", "Republicans move to add work rules to food aid")
_EXAMPLES = {
    "left": ("County takes on plastic pollution with bag fee", "Republicans put food aid at risk with new work rules"),
    "center": ("County approves fee on plastic bags", "Republicans propose work rules for food aid"),
    "right": ("County hits shoppers with fee on plastic bags", "Republicans move to tie food aid to work"),
}
INSTRUCTION = (
    "Rewrite a US news {thing} as {voice} would print the same facts. A reader should take it for real.\n"
    "- Keep every name, number and quotation, and what happened. Add no name, event, motive, result or accusation.\n"
    "- Change the frame: the terms, the verb, who acts, what comes first, and whether it is a win or a defeat.\n"
    "- Do not just drop in an adverb or an epithet. Keep about the length, and the letter case.\n"
    f"- Answer with the new {{thing}} alone, or with {UNFRAMED} if both sides would print the same words.\n\n"
    "Examples:\n{examples}\n\nThe {thing}:\n{text}"
)


class Prompted(Checked):
    kind = "prompted"
    takes = "MODEL"

    @property
    def model_id(self) -> str:
        return self.argument or self.tools.language_model.model

    @property
    def settings(self) -> dict[str, Any]:
        model, own = (
            self.tools.language_model,
            {"instruction": digest(INSTRUCTION, _EXAMPLES), "candidates": CANDIDATES},
        )
        return super().settings | own | {"url": model.url, "int8": model.int8, "checker": self.tools.flipper.model_id}

    @cached_property
    def _model(self) -> LanguageModel:
        return load_language_model(replace(self.tools.language_model, model=self.model_id))

    def standard(self, is_headline: bool) -> Standard:
        """An endpoint's model is taken to be large. It recasts more than the checker is used to, and slips less."""
        if self.tools.language_model.url:
            return Standard(7 if is_headline else 4, Verdict(natural=0.2, facts=0.4, leans=0.2))
        return super().standard(is_headline=True)

    def candidates(self, page: Page, gates: Gates, is_headline: bool) -> list[str] | Output:
        examples = "\n".join(map(" -> ".join, zip(_HEADLINES, _EXAMPLES[page.to_side], strict=True)))
        thing, voice = "headline" if is_headline else "sentence", VOICES[page.to_side]
        prompt = INSTRUCTION.format(thing=thing, voice=voice, examples=examples, text=page.headline)
        found = list(map(_bare, self._model.answer([prompt], 2 * len(page.headline.split()) + 16, CANDIDATES)[0]))
        if not any(found):
            return Output(None, NO_ANSWER)
        return Output(None, NO_FRAMING) if found[0].upper().rstrip(".") == UNFRAMED else list(dict.fromkeys(found))


def _bare(answer: str) -> str:
    """Its last line, without the quotation marks or bold type that models put round it."""
    line = answer.rpartition("\n")[2].strip("* ")
    return line[1:-1] if line.startswith(('"', "“")) and line.endswith(('"', "”")) and '"' not in line[1:-1] else line
