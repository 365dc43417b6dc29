"""The scale that a text's slant is labelled on, and having a language model label texts by it."""

import re
from collections.abc import Sequence

from p3core.inference.language_model import LanguageModel

SLANTS = (-3, -2, -1, 0, 1, 2, 3)
NOT_POLITICAL = "x"
LABELS = (*map(str, SLANTS), NOT_POLITICAL)

RUBRIC = """Give one label for how the text itself leans in US politics. Judge what an attentive reader takes from it: \
the author's own claims, loaded terms, whose view leads and gets the last word, who is doubted, and what is stressed \
or left out. Never guess the outlet, and ignore house style. Reporting what one side said, or bad news for one side \
told evenly, is not a lean. A conservative who attacks Republicans from the right is still right, and a progressive \
who attacks Democrats from the left is still left.

-3 or 3: it argues openly for the left (-3) or the right (3), or attacks the other side
-2 or 2: it is news or analysis with a clear slant
-1 or 1: it is mostly straight, but its choice of voices or words favours one side
0: it is political, and even
x: it is not about politics or a contested public issue"""
_ANSWER_TOKENS = 8


def parse_label(spelling: str) -> str | None:
    """The label as LABELS has it, from spellings such as "+2", "2.0" and "X". None if it is not one."""
    found = re.fullmatch(r"\+?(-?[0-3]|x)(?:[.,]0*)?", spelling.strip(" \n*`'\"").lower().replace("−", "-"))
    return found[1].replace("-0", "0") if found else None


def side_of_label(label: str) -> str | None:
    return None if label == NOT_POLITICAL else "left" if int(label) < 0 else "right" if int(label) else "center"


def label_texts(model: LanguageModel, texts: Sequence[str]) -> list[str | None]:
    """Each text's label, or None where the model's answer does not start with one."""
    prompts = [f"{RUBRIC}\n\n<text>\n{text}\n</text>\n\nAnswer with the label alone." for text in texts]
    answers = (found[0].split() or [""] for found in model.answer(prompts, _ANSWER_TOKENS))
    return [parse_label(words[0].rstrip(":")) for words in answers]
