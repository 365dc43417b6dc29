"""`extractive`: the sentences that the chooser picks, word for word. It needs no encoder, and suits archives."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from p3core.inference.selection import Output
from p3core.summarize.chooser import Chooser, Reading
from p3core.summarize.cues import Article
from p3core.summarize.lead import bounded, opening
from p3core.summarize.method import Summarizer
from p3core.summarize.wording import Wording

WORDS = 90
CANDIDATES = 12  # that the guide reads
STANCE_WEIGHT = 3.0  # of the guide's probability that a candidate is read as its article is, beside the chooser's merit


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

    def write(self, texts: list[str]) -> list[Output]:
        return [Output(self.extract(text, self.chooser.read(Article(text)))) for text in texts]

    def extract(self, text: str, reading: Reading) -> str:
        parts = reading.article.parts
        choices = reading.choices(self.words, lambda index: can_be_copied(reading.article.wordings[index]))[:CANDIDATES]
        candidates = [" ".join(parts[index] for index in choice.chosen) for choice in choices]
        if not choices:
            return bounded(opening(parts, self.words), self.words)
        return bounded([candidates[self.by_the_guide(text, candidates, [each.merit for each in choices])]], self.words)

    def by_the_guide(self, text: str, candidates: list[str], merits: Sequence[float]) -> int:
        """The candidate that does best once its stance counts too."""
        article, *read = self.tools.guide.probabilities([text, *candidates])
        return int(np.argmax(np.add(merits, STANCE_WEIGHT * np.array(read)[:, article.argmax()])))


def can_be_copied(wording: Wording) -> bool:
    """Away from the sentence before it."""
    return wording.unconnected == wording.sentence and not wording.has_loose_pronoun
