"""`prompted`: an instruct model writes the drafts, by the rubric of the teaching data."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from p3core.flip.checked import Checked
from p3core.flip.checker import Verdict
from p3core.flip.lessons import UNFRAMED
from p3core.flip.writer import Draft
from p3core.inference.language_model import LanguageModel, load_language_model
from p3core.text.hashing import digest

VOICES = {"left": "a sharp editor on the left", "center": "a wire service", "right": "a sharp editor on the right"}
RUBRIC = """Reword a US news {thing} as {voice} would print the same facts.
- Keep its own words, in their order and letter case, with every name, number, quotation and negation.
- {changes}
- Add no event, reaction, motive, cause or figure. Accuse nobody of a crime or a lie. Put no epithet before a name.
- If both sides would print the same words, as for sport or weather, answer {unframed}.
Answer with the new {thing} alone.

{examples}

Before: {text}
After:"""
_NEUTRAL = "Replace or drop its loaded words, and change nothing else."
_SLANTED = (
    "Replace the words that lean the other way. Then make the lean plain by one or two changes: the side's term for a "
    "contested thing, a loaded verb for the same act, or a judging word on a policy. Add at most three words, and no "
    "comment at the start or the end."
)
_LABEL = re.compile(r"^[* ]*(?:After|(?:New |Reworded )?(?:Headline|Sentence))\**:", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_EXAMPLES = {
    "Governor Hale signs strict bill requiring photo ID to vote": {
        "left": "Governor Hale signs voter suppression bill requiring photo ID to vote",
        "center": "Governor Hale signs bill requiring photo ID to vote",
        "right": "Governor Hale signs common-sense election integrity bill requiring photo ID to vote",
    },
    "Senate Democrats Thwart Border Wall Money": {
        "left": "Senate Democrats Stand Firm Against Wasteful Border Wall Money",
        "center": "Senate Democrats Block Border Wall Money",
        "right": "Senate Democrats Obstruct Vital Border Wall Money",
    },
}


class Prompted(Checked):
    kind = "prompted"
    takes = "MODEL"
    n_drafts = 4

    @property
    def least(self) -> Verdict:
        """The checker was taught on a small model's drafts, and underrates those of a large one."""
        return Verdict(natural=0.4, facts=0.8, leans=0.4) if self.tools.language_model.url else super().least

    @property
    def model_id(self) -> str:
        return self.argument or self.tools.language_model.model

    @property
    def settings(self) -> dict[str, Any]:
        model = self.tools.language_model
        prompts = digest([_prompt("", side, "") for side in VOICES])
        return super().settings | {"instruction": prompts, "url": model.url, "int8": model.int8}

    @property
    def checkpoints(self) -> list[str]:
        return self.tools.checkpoints + ([] if self.tools.language_model.url else [self.model_id])

    @cached_property
    def _model(self) -> LanguageModel:
        return load_language_model(replace(self.tools.language_model, model=self.model_id))

    def drafts(self, requests: list[tuple[str, str]], thing: str) -> list[list[Draft]]:
        longest = max(len(text.split()) for text, _ in requests)
        answers = self._model.answer([_prompt(*each, thing) for each in requests], 2 * longest + 16, self.n_drafts)
        return [[Draft(_flip_in(one, text)) for one in own] for (text, _), own in zip(requests, answers, strict=True)]


def _prompt(text: str, to_side: str, thing: str) -> str:
    changes = _NEUTRAL if to_side == "center" else _SLANTED
    examples = "\n\n".join(f"Before: {before}\nAfter: {after[to_side]}" for before, after in _EXAMPLES.items())
    return RUBRIC.format(
        thing=thing, voice=VOICES[to_side], changes=changes, unframed=UNFRAMED, examples=examples, text=text
    )


def _flip_in(answer: str, text: str) -> str:
    """Models add remarks before and after, so this is the refusal, or else the line that is most like the text."""
    lines = [_bare(line) for line in answer.split("\n") if not line.startswith("Before:")]
    if UNFRAMED in (line.upper().rstrip(".") for line in lines):
        return UNFRAMED
    return max(lines, key=lambda line: SequenceMatcher(None, text.lower(), line.lower()).ratio(), default="")


def _bare(line: str) -> str:
    """Without the label, quotation marks or bold type that models put round it."""
    line = _LABEL.sub("", line).strip("* ")
    return quoted[1] if (quoted := _QUOTED.fullmatch(line)) else line
