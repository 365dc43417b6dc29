"""`lead`: the article's opening sentences, the trivial baseline."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from p3core.corpus.furniture import own_sentences
from p3core.inference.selection import Output
from p3core.summarize.method import Summarizer

SENTENCES = 3
MAX_WORDS = 150  # for text that has no full stops


def bounded(parts: list[str], words: int | None) -> str:
    return " ".join(" ".join(parts).split(" ")[: max(MAX_WORDS, 2 * (words or 0))])


def opening(parts: list[str], words: int) -> list[str]:
    """The first sentences, as near to this many words as they come."""
    totals = list(accumulate(part.count(" ") + 1 for part in parts))
    return parts[: 1 + min(range(len(parts)), key=lambda index: abs(totals[index] - words))]


class Lead(Summarizer):
    kind = "lead"
    batch_size = 1000

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings or {"sentences": SENTENCES}

    def write(self, texts: list[str], headlines: Sequence[str | None]) -> list[Output]:
        words = self.tools.words
        chosen = (opening(parts, words) if words else parts[:SENTENCES] for parts in map(own_sentences, texts))
        return [Output(bounded(parts, words)) for parts in chosen]
