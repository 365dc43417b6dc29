"""`lead`: the article's opening sentences, the trivial baseline."""

from typing import Any

from p3core.corpus.prose import sentences
from p3core.selection import Output
from p3core.summarize.method import Summarizer

SENTENCES = 3
MAX_WORDS = 150  # for text that has no full stops


def bounded(parts: list[str]) -> str:
    return " ".join(" ".join(parts).split(" ")[:MAX_WORDS])


class Lead(Summarizer):
    name = "lead"
    batch_size = 1000

    @property
    def model_id(self) -> None:
        return None

    @property
    def settings(self) -> dict[str, Any]:
        return {"sentences": SENTENCES}

    def write(self, texts: list[str]) -> list[Output]:
        return [Output(bounded(sentences(text)[:SENTENCES])) for text in texts]
