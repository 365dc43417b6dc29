"""`reframe`: candidates from the fine-tuned flipper, gated on the facts, and picked by the guide."""

from functools import cached_property
from typing import Any

import numpy as np

from p3core.entailment import Entailment
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import OTHER_SIDE, Flipper
from p3core.flip.teaching import prompt
from p3core.flip.train import MAX_TOKENS
from p3core.records import SIDES
from p3core.selection import Output, select
from p3core.seq2seq import Seq2Seq

CANDIDATES = 24
MIN_ENTAILMENT = 0.8


class Reframe(Flipper):
    name = "reframe"
    is_baseline = False

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def settings(self) -> dict[str, Any]:
        return {"guide": self.tools.guide_id, "entailment": self.tools.entailment, "candidates": CANDIDATES}

    @cached_property
    def _parts(self) -> tuple[Seq2Seq, Lexicon, Entailment]:
        flipper = self.tools.flipper
        model = Seq2Seq(flipper.card.settings["base"], flipper.folder)
        return model, Lexicon.load(flipper.folder), Entailment(self.tools.entailment)

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        prompts = [prompt(headline, to_side) for headline, to_side in requests]
        drafts = self._parts[0].generate(
            prompts, CANDIDATES, CANDIDATES, max_decoding_length=MAX_TOKENS, no_repeat_ngram_size=3
        )
        return [self._select(*request, found) for request, found in zip(requests, drafts, strict=True)]

    def _select(self, headline: str, to_side: str, candidates: list[str]) -> Output:
        _, lexicon, entailment = self._parts
        read = np.log(self.tools.guide.probabilities([headline, *candidates]))
        lean = read[:, SIDES.index(to_side)] - read[:, SIDES.index(OTHER_SIDE[to_side])]
        gains = dict(zip(candidates, lean[1:] - lean[0], strict=True))

        def moves(flip: str) -> str | None:
            return None if gains[flip] > 0 else f"reads no further to the {to_side}"

        def says_the_same(flip: str) -> str | None:
            both_ways = ((headline, flip), (flip, headline))
            is_same = all(entailment.probabilities([pair])[0, 0] >= MIN_ENTAILMENT for pair in both_ways)
            return None if is_same else "does not state the same facts"

        return select(list(gains), list(gains.values()), [*Gates(headline, lexicon).all(), moves, says_the_same])
