"""`guided`: the model reads the sentences that carry the news and the stance, and the guide picks a candidate."""

import re
from typing import Any

from p3core.corpus.prose import is_finished, sentences, split_sentences
from p3core.selection import Output, select
from p3core.summarize import extractive
from p3core.summarize.faithfulness import MIN_SUPPORT, Faithfulness
from p3core.summarize.lead import bounded
from p3core.summarize.method import Summarizer
from p3core.summarize.plain import decoding
from p3core.summarize.source import Choice, choose_sentences, news_carried

NEWS_WEIGHT = 2.0
_ENDS_A_QUOTATION = re.compile(r"\b(\w+)(?:[.,][”\"]|[”\"]\.)")
_RUNS_ON = re.compile(r"\b(\w+)([”\"])(?= [A-Z](?!\w*(?: [A-Z]\w*){0,3} sa(?:id|ys)\b)|$)")


class Guided(Summarizer):
    name = "guided"
    is_baseline = False
    choice = Choice()
    candidates = 6

    @property
    def settings(self) -> dict[str, Any]:
        models = {"guide": self.tools.guide_id, "entailment": self.tools.entailment_checkpoint}
        return models | {"support": MIN_SUPPORT, "candidates": self.candidates, **self.choice._asdict()}

    def write(self, texts: list[str]) -> list[Output]:
        guide, model = self.tools.guide, self.tools.model
        stances = guide.probabilities(texts).argmax(axis=1)
        articles = list(map(sentences, texts))
        sources = [choose_sentences(*each, guide, self.choice) for each in zip(articles, stances, strict=True)]
        drafts = model.generate(list(map(" ".join, sources)), self.candidates, self.candidates, **decoding(model))
        return [self._select(*each) for each in zip(articles, stances, drafts, strict=True)]

    def _select(self, parts: list[str], stance: int, drafts: list[str]) -> Output:
        """Any candidate with the article's stance beats all without it. Then the news counts too."""
        faithfulness = Faithfulness(parts, lambda: self.tools.entailment)
        candidates = [faithfulness.mended(_whole_sentences(draft, parts)) for draft in drafts]
        read = self.tools.guide.probabilities(candidates)
        merit = (read[:, stance] + NEWS_WEIGHT * news_carried(parts, candidates)) / (1 + NEWS_WEIGHT)
        best = select(candidates, ((read.argmax(axis=1) == stance) + merit).tolist(), [])
        if best.text:
            return best
        own = choose_sentences(parts, stance, self.tools.guide, extractive.CHOICE)
        return Output(bounded(own), select(drafts, [0] * len(drafts), faithfulness.gates()).reason or best.reason)


def _whole_sentences(draft: str, article: list[str]) -> str:
    """The draft without a last sentence that the length limit cut off, and with the full stops that BART drops."""
    endings = set(_ENDS_A_QUOTATION.findall(" ".join(article)))
    draft = _RUNS_ON.sub(lambda found: f"{found[1]}.{found[2]}" if found[1] in endings else found[0], draft)
    parts = split_sentences(draft)
    return " ".join(parts if len(parts) < 2 or is_finished(parts[-1]) else parts[:-1])
