"""`extractive`: the sentences that the chooser picks, word for word. It needs no encoder, and suits archives."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from p3core.inference.selection import Output
from p3core.summarize.chooser import Choice, Chooser, Reading
from p3core.summarize.editor import Copier
from p3core.summarize.lead import bounded, opening
from p3core.summarize.method import Summarizer

WORDS = 90
CANDIDATES = 12  # that the guide reads
STANCE_WEIGHT = 2.0  # of the guide's probability that a candidate is read as its article is, beside the chooser's merit


class Extractive(Summarizer):
    kind = "extractive"
    is_baseline = False
    batch_size = 200

    @property
    def settings(self) -> dict[str, Any]:
        return {"chooser": self.tools.chooser.model_id, "guide": self.tools.guide_id, "words": self.words}

    @property
    def words(self) -> int:
        return self.tools.words or WORDS

    @cached_property
    def chooser(self) -> Chooser:
        return Chooser(self.tools.chooser.folder, None)

    def write(self, texts: list[str], headlines: Sequence[str | None]) -> list[Output]:
        readings = map(self.chooser.read, texts, headlines)
        return [Output(self.chosen(*each)) for each in zip(texts, readings, strict=True)]

    def chosen(self, text: str, reading: Reading) -> str:
        if not (choices := reading.choices(self.words, Copier(reading.article.wordings))[:CANDIDATES]):
            return bounded(opening(reading.article.parts, self.words), self.words)
        return bounded(list(self.best(text, choices).told), self.words)

    def best(self, text: str, choices: list[Choice]) -> Choice:
        candidates = [" ".join(choice.told) for choice in choices]
        return choices[self.by_the_guide(text, candidates, [choice.merit for choice in choices])]

    def by_the_guide(self, text: str, candidates: list[str], merits: Sequence[float]) -> int:
        """The candidate that does best once its stance counts too."""
        article, *read = self.tools.guide.probabilities([text, *candidates])
        return int(np.argmax(np.add(merits, STANCE_WEIGHT * np.array(read)[:, article.argmax()])))
