"""`extractive`: the article's own sentences that carry its news and its stance. It needs no neural model."""

from typing import Any

from p3core.corpus.prose import sentences
from p3core.selection import Output
from p3core.summarize.lead import bounded
from p3core.summarize.method import Summarizer
from p3core.summarize.source import Choice, choose_sentences

CHOICE = Choice(words=60)


class Extractive(Summarizer):
    name = "extractive"
    is_baseline = False
    batch_size = 200

    @property
    def model_id(self) -> None:
        return None

    @property
    def settings(self) -> dict[str, Any]:
        return {"guide": self.tools.guide_id, **CHOICE._asdict()}

    def write(self, texts: list[str]) -> list[Output]:
        guide = self.tools.guide
        articles = zip(map(sentences, texts), guide.probabilities(texts).argmax(axis=1), strict=True)
        return [Output(bounded(choose_sentences(parts, stance, guide, CHOICE))) for parts, stance in articles]
