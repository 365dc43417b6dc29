"""`extractive`: the article's own sentences that carry its news and its stance. It needs no neural model."""

from typing import Any

from p3core.corpus.prose import sentences
from p3core.selection import Output
from p3core.summarize.compose import Article
from p3core.summarize.faithfulness import stands_alone
from p3core.summarize.lead import bounded, opening
from p3core.summarize.method import Summarizer

WORDS = 60


class Extractive(Summarizer):
    kind = "extractive"
    is_baseline = False
    batch_size = 200

    @property
    def settings(self) -> dict[str, Any]:
        return {"guide": self.tools.guide_id, "words": self.words}

    @property
    def words(self) -> int:
        return self.tools.words or WORDS

    def write(self, texts: list[str]) -> list[Output]:
        return [Output(self.extract(article)) for article in self.read(texts)]

    def read(self, texts: list[str]) -> list[Article]:
        guide = self.tools.guide
        return [Article(sentences(text), p, guide) for text, p in zip(texts, guide.probabilities(texts), strict=True)]

    def extract(self, article: Article) -> str:
        first, *rest = article.parts
        draft = opening(list(dict.fromkeys([first, *filter(stands_alone, rest)])), self.words)
        return bounded([article.compose([draft], self.words) or first], self.words)
