"""`guided`: another method drafts from the article's news and stance, the gates mend, and the guide composes."""

import re
from typing import Any

from p3core.selection import NO_ANSWER, Output
from p3core.summarize.compose import Article
from p3core.summarize.extractive import Extractive
from p3core.summarize.faithfulness import MIN_SUPPORT, Faithfulness
from p3core.summarize.lead import opening
from p3core.summarize.method import Tools, without_cut_off_end

DRAFTS = 4
OPENING, CARRIERS = 3.0, 2  # what the writer reads: so many times the summary's length, and so many sentences besides
_ENDS_A_QUOTATION = re.compile(r"\b(\w+)(?:[.,][”\"]|[”\"]\.)")
_RUNS_ON = re.compile(r"\b(\w+)([”\"])(?= [A-Z](?!\w*(?: [A-Z]\w*){0,3} sa(?:id|ys)\b)|$)")


class Guided(Extractive):
    kind = "guided"
    takes = "METHOD"

    def __init__(self, tools: Tools, argument: str = "") -> None:
        from p3core.summarize import summarizer

        super().__init__(tools, argument)
        self.writer = summarizer(argument or "plain", tools)
        self.batch_size = 2 * self.writer.batch_size

    @property
    def model_id(self) -> str | None:
        return self.writer.model_id

    @property
    def settings(self) -> dict[str, Any]:
        gates = {"entailment": self.tools.entailment_checkpoint, "support": MIN_SUPPORT}
        return self.writer.settings | super().settings | gates | {"drafts": DRAFTS}

    def write(self, texts: list[str]) -> list[Output]:
        articles = self.read(texts)
        drafts = self.writer.drafts(list(map(self._source, articles)), DRAFTS)
        return [self._gated(*each) for each in zip(articles, drafts, strict=True)]

    def _gated(self, article: Article, drafts: list[str]) -> Output:
        faithfulness = Faithfulness(article.parts, lambda: self.tools.entailment)
        mended = [faithfulness.mended(_whole_sentences(draft, article.parts)) for draft in drafts]
        if summary := article.compose(mended, self.words):
            return Output(summary)
        return Output(self.extract(article), faithfulness.verdict(drafts) if any(drafts) else NO_ANSWER)

    def _source(self, article: Article) -> str:
        if not article.is_political:
            return " ".join(article.parts)
        first = opening(article.parts, round(OPENING * self.words))
        later = sorted(index for index in article.carriers[:CARRIERS] if index >= len(first))
        return " ".join([*first, *(article.parts[index] for index in later)])


def _whole_sentences(draft: str, article: list[str]) -> list[str]:
    """With the full stops that BART drops at the end of a quotation."""
    endings = set(_ENDS_A_QUOTATION.findall(" ".join(article)))
    draft = _RUNS_ON.sub(lambda found: f"{found[1]}.{found[2]}" if found[1] in endings else found[0], draft)
    return without_cut_off_end(draft)
