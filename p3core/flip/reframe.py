"""`reframe`: the framing edits among the flipper's drafts that move a headline furthest, gated on the facts."""

from collections import Counter
from functools import cached_property, partial
from typing import Any

import numpy as np

from p3core.entailment import Entailment
from p3core.flip.edits import Edit, Framings, edited, edits_between, tokens
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import OTHER_SIDE, Flipper
from p3core.flip.teaching import UNFRAMED, prompt, triples
from p3core.flip.train import MAX_TOKENS
from p3core.selection import Output, select
from p3core.seq2seq import Seq2Seq

DRAFTS = 16
MIN_UNFRAMED = np.log(0.6)
MAX_TRIED, MAX_MADE = 8, 3  # edits of one headline
MIN_PULL = 0.3  # how much likelier, in log-odds, an edit must be for the side asked for than for the other
MAX_SURPRISE = 6.5  # how much less likely it may make the headline. Beyond that it is rarely English
FLUENCY_WEIGHT = 0.3


class Reframe(Flipper):
    name = "reframe"
    is_baseline = False

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def settings(self) -> dict[str, Any]:
        return {"entailment": self.tools.entailment, "drafts": DRAFTS}

    @cached_property
    def _model(self) -> Seq2Seq:
        return Seq2Seq(self.tools.flipper.card.settings["base"], self.tools.flipper.folder)

    @cached_property
    def _checkers(self) -> tuple[Framings, Lexicon, Entailment]:
        framings = Framings(triples())
        return framings, Lexicon.load(self.tools.flipper.folder), Entailment(self.tools.entailment)

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        prompts = [prompt(headline, to_side) for headline, to_side in requests]
        drafts = self._model.generate(prompts, DRAFTS, DRAFTS, max_decoding_length=MAX_TOKENS)
        return [self._flip(*request, found) for request, found in zip(requests, drafts, strict=True)]

    def _flip(self, headline: str, to_side: str, drafts: list[str]) -> Output:
        if drafts[0] == UNFRAMED and self._model.likelihoods([prompt(headline, to_side)], [UNFRAMED])[0] > MIN_UNFRAMED:
            return Output(None, "the headline has no political framing to flip")
        framings, lexicon, entailment = self._checkers
        words, gates = tokens(headline), Gates(headline, lexicon, entailment, to_side)
        drafted = Counter(edit for draft in drafts for edit in edits_between(words, tokens(draft)))
        drafted.update(framings.rewordings(words, to_side))
        edits = [edit for edit, _ in drafted.most_common() if framings.is_framing(words, edit, to_side)]
        ranked = self._ranked(headline, to_side, edits[:MAX_TRIED])
        if not ranked:
            return Output(None, f"the flipper knows no rewording that moves it to the {to_side} and keeps its facts")

        # Each edit is added to those that have passed, so that one bad edit costs no good one.
        made: list[Edit] = []
        best = Output(None)
        for edit in ranked:
            if len(made) < MAX_MADE and all(edit.end < other.start or other.end < edit.start for other in made):
                alone, flip = (edited(headline, each, lexicon.names) for each in ([edit], [*made, edit]))
                swap = [partial(gates.means_the_same, alone)] if edit.words and edit.end > edit.start else []
                output = select([flip], [0], [*gates.all(), *swap])
                made += [edit] if output.text else []
                best = output if output.text or not (best.text or best.reason) else best
        return best

    def _ranked(self, headline: str, to_side: str, edits: list[Edit]) -> list[Edit]:
        """Those that the flipper would sooner make for this side than for another, best first."""
        if not edits:
            return []
        texts = [headline, *(edited(headline, [edit], self._checkers[1].names) for edit in edits)]

        def gains(side: str) -> np.ndarray:
            found = np.array(self._model.likelihoods([prompt(headline, side)] * len(texts), texts))
            return found[1:] - found[0]

        own, others = gains(to_side), [OTHER_SIDE[to_side]] if to_side in OTHER_SIDE else list(OTHER_SIDE)
        pull = own - np.mean(list(map(gains, others)), axis=0)
        order = np.argsort(-(pull + FLUENCY_WEIGHT * own), kind="stable")
        return [edits[index] for index in order if pull[index] >= MIN_PULL and own[index] >= -MAX_SURPRISE]
