"""A language model as a reviewer."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from p3core.inference.language_model import LanguageModel
from p3core.review.questions import Form, heading, parse_answer

_TOKENS_A_QUESTION = 12
_ANSWER = re.compile(r"\b([QS]\d)\W+([a-z]+(?: (?:sure|yes|same|flipped))?)", re.IGNORECASE)


def answers(model: LanguageModel, form: Form, items: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Each item's answers, by question. An answer is omitted if the model skipped it or it is not a valid choice."""
    replies = model.answer([_prompt(form, item) for item in items], _TOKENS_A_QUESTION * len(form.questions))
    return [_parsed(form, reply) for reply, *_ in replies]


def _prompt(form: Form, item: Mapping[str, str]) -> str:
    """The questions come first, because a local model cuts a prompt that is too long at its end."""
    reply = "Reply with a line for each question and nothing else: its name, a colon, and one of its answers."
    texts = (f"<{name}>\n{item[name]}\n</{name}>" for name in form.shown if name in item)
    return "\n\n".join([form.instruction, "\n".join(map(heading, form.questions)), reply, *texts, reply])


def _parsed(form: Form, reply: str) -> dict[str, str]:
    found = {}
    for name, spelling in _ANSWER.findall(reply):
        if name.upper() in form.questions:
            with suppress(ValueError):
                found[name.upper()] = parse_answer(name.upper(), spelling)
    return found
