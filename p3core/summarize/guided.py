"""`guided`: the chooser picks sentences, the editor makes them stand alone, and the guide and the checker read them.

As `guided:METHOD`, that method writes the sentences instead, and the checker mends them.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from p3core.inference.selection import NO_ANSWER, Output
from p3core.summarize.chooser import Chooser, Reading
from p3core.summarize.draft import Drafting
from p3core.summarize.encoder import WordEncoder
from p3core.summarize.extractive import CANDIDATES, Extractive
from p3core.summarize.faithfulness import MIN_SUPPORT
from p3core.summarize.lead import bounded, opening
from p3core.summarize.method import Tools, without_cut_off_end

DRAFTS = 4
MENDING_COST = 2.0  # of each sentence that a draft loses, beside the guide's weight
_ENDS_A_QUOTATION = re.compile(r"\b(\w+)(?:[.,][”\"]|[”\"]\.)")
_RUNS_ON = re.compile(r"\b(\w+)([”\"])(?= [A-Z](?!\w*(?: [A-Z]\w*){0,3} sa(?:id|ys)\b)|$)")


class Guided(Extractive):
    kind = "guided"
    takes = "METHOD"

    def __init__(self, tools: Tools, argument: str = "") -> None:
        from p3core.summarize import summarizer

        super().__init__(tools, argument)
        name = argument or tools.summary_writer
        self.writer = summarizer(name, tools) if name else None
        self.batch_size = 2 * self.writer.batch_size if self.writer else 40

    @property
    def model_id(self) -> str | None:
        return self.writer.model_id if self.writer else self.tools.chooser.model_id

    @property
    def settings(self) -> dict[str, Any]:
        gates = {"entailment": self.tools.entailment_checkpoint, "support": MIN_SUPPORT}
        written = self.writer.settings | {"writer": self.writer.name, "drafts": DRAFTS} if self.writer else {}
        return written | super().settings | gates

    @property
    def checkpoints(self) -> list[str]:
        own = [self.tools.chooser.card.settings["encoder"], self.tools.entailment_checkpoint]
        return [*dict.fromkeys(own)] + (self.writer.checkpoints if self.writer else [])

    @cached_property
    def chooser(self) -> Chooser:
        return Chooser(self.tools.chooser.folder, WordEncoder(self.tools.chooser.card.settings["encoder"]))

    def write(self, texts: list[str], headlines: Sequence[str | None]) -> list[Output]:
        if not self.writer:
            return super().write(texts, headlines)
        readings = list(map(self.chooser.read, texts, headlines))
        drafts = self.writer.drafts(list(map(self._source, readings)), DRAFTS)
        return [self.mended(*each, self.writer.is_large) for each in zip(texts, readings, drafts, strict=True)]

    def chosen(self, text: str, reading: Reading) -> str:
        drafting = Drafting(reading, lambda: self.tools.entailment)
        if not (choices := reading.choices(self.words, drafting.editor)[:CANDIDATES]):
            return super().chosen(text, reading)
        return bounded(drafting.finished(self.best(text, choices), is_checked=True), self.words)

    def mended(self, text: str, reading: Reading, drafts: list[str], is_lenient: bool = False) -> Output:
        """The best of another writer's drafts once it is checked, or else a summary of the chooser's."""
        drafting = Drafting(reading, lambda: self.tools.entailment, is_lenient)
        written = [_whole_sentences(draft, reading.article.parts) for draft in drafts]
        if not (kept := [(draft, found) for draft in written if (found := drafting.mended(draft))]):
            return Output(self.chosen(text, reading), drafting.checker.verdict(drafts) if any(drafts) else NO_ANSWER)
        candidates = [" ".join(found) for _, found in kept]
        merits = [
            -MENDING_COST * len(set(draft) - set(found)) - at / len(kept) for at, (draft, found) in enumerate(kept)
        ]
        return Output(candidates[self.by_the_guide(text, candidates, merits)])

    def _source(self, reading: Reading) -> str:
        """What a writer reads: the opening, and the likeliest theses wherever they stand."""
        parts, theses = reading.article.parts, (-reading.p_best).argsort()[:3].tolist()
        room = self.tools.language_model.input_words - reading.article.lengths[theses].sum()
        return " ".join(parts[index] for index in sorted({*range(len(opening(parts, room))), *theses}))


def _whole_sentences(draft: str, article: list[str]) -> list[str]:
    """With the full stops that BART drops at the end of a quotation."""
    endings = set(_ENDS_A_QUOTATION.findall(" ".join(article)))
    draft = _RUNS_ON.sub(lambda found: f"{found[1]}.{found[2]}" if found[1] in endings else found[0], draft)
    return without_cut_off_end(draft)
