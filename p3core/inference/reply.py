"""A language model's answer, apart from the reasoning that some models write before it."""

import re
from typing import NamedTuple

from p3core.corpus.prose import is_finished, split_sentences

REASONING_TOKENS = 4096  # allowed for reasoning, besides those of the answer
_OPENS = re.compile(r"\s*(?:<(?:think|thinking|thought)>|\[THINK\])")
_CLOSES = re.compile(r"</(?:think|thinking|thought)>|\[/THINK\]")


class Reply(NamedTuple):
    text: str
    has_reasoning: bool = False
    is_cut_off: bool = False  # by the limit of tokens

    @property
    def answer(self) -> str:
        """Of a text that was cut off, only the finished sentences. It is empty where the model gave no answer."""
        if not self.is_cut_off:
            return self.text
        sentences = split_sentences(self.text)
        return " ".join(sentences if not sentences or is_finished(sentences[-1]) else sentences[:-1])


def without_reasoning(text: str) -> Reply:
    """The opening tag may be missing, since some chat templates put it in the prompt."""
    *reasoning, rest = _CLOSES.split(text)
    if _OPENS.match(rest):  # and is never closed
        return Reply("", has_reasoning=True)
    return Reply(rest.strip(), bool(reasoning))
