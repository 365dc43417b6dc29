"""`reframe`: of the phrasebook's edits for a side, those that the flipper finds fitting, gated on the facts."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any

from p3core.corpus.camps import actors
from p3core.flip.edits import edited
from p3core.flip.gates import GATES_VERSION, Gates
from p3core.flip.method import NO_FRAMING, Flipper
from p3core.flip.phrasebook import Candidate, Phrasebook, epithets
from p3core.flip.teaching import UNFRAMED, prompt
from p3core.inference.selection import Output, select
from p3core.inference.seq2seq import Seq2Seq
from p3core.sequences import in_turn
from p3core.text import facts

CANDIDATES, MAX_CHECKED, MAX_MADE = 10, 4, 2  # edits of one headline
MIN_UNFRAMED = math.log(0.5)
# An edit's merit is the log-odds that it adds to the headline, plus the bonuses. Lower, it is rarely English.
MIN_MERIT, MIN_FURTHER_MERIT = -11.5, -6.0
WORD_BONUS = 4.0  # any added word is a surprise, and says more than a synonym does
SLANT_BONUS = 3.0  # to turn the headline's own slant counts for more than to add one beside it


class Reframe(Flipper):
    kind = "reframe"
    is_baseline = False

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def settings(self) -> dict[str, Any]:
        entailment = self.tools.entailment_checkpoint
        own = {"candidates": CANDIDATES, "phrasebook": self._phrasebook.version, "gates": GATES_VERSION}
        return {"entailment": entailment} | own

    @property
    def checkpoints(self) -> list[str]:
        return [self.tools.flipper.card.settings["base"], *self.tools.checkpoints]

    @cached_property
    def _model(self) -> Seq2Seq:
        return Seq2Seq(self.tools.flipper.card.settings["base"], self.tools.flipper.folder)

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return Phrasebook()

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        return [
            Output(None, why) if (why := self.tools.why_unframed(headline)) else self._flip(headline, to_side)
            for headline, to_side in requests
        ]

    def write_sentences(self, sentences: list[str], to_side: str) -> list[Output]:
        return [self._flip(sentence, to_side, only_slanted=True) for sentence in sentences]

    def _flip(self, headline: str, to_side: str, only_slanted: bool = False) -> Output:
        if headline.isupper() and len(headline.lower()) == len(headline):
            text, reason = self._flip(headline.lower(), to_side, only_slanted)
            return Output(text and text.upper(), reason)
        plain = self.tools.lexicon.in_sentence_case(headline)
        may_be_unframed = not only_slanted and not actors(plain)
        if may_be_unframed and self._model.likelihoods([prompt(plain, to_side)], [UNFRAMED])[0] > MIN_UNFRAMED:
            return Output(None, NO_FRAMING)
        output = self._edit(
            headline, to_side, self._ranked(plain, to_side, self._candidates(plain, to_side, only_slanted))
        )
        if output.text or only_slanted or to_side == "center":
            return output
        labelled = self._edit(headline, to_side, self._ranked(plain, to_side, epithets(plain, to_side))[:1])
        return labelled if labelled.text else output

    def _candidates(self, plain: str, to_side: str, only_slanted: bool) -> list[Candidate]:
        """Each place's first wording, then each one's second, and so on. Slanted places come first."""
        by_place = defaultdict(list)
        for each in self._phrasebook.candidates(plain, to_side):
            if each.is_of_slant or not only_slanted:
                by_place[not each.is_of_slant, each.place].append(each)
        return in_turn(by_place)[:CANDIDATES]

    def _ranked(self, plain: str, to_side: str, candidates: list[Candidate]) -> list[tuple[float, Candidate]]:
        """Those that fit, with their merit, the best first."""
        if not candidates:
            return []
        texts = [plain, *(edited(plain, [each.edit], self.tools.lexicon) for each in candidates)]
        unchanged, *likelihoods = self._model.likelihoods([prompt(plain, to_side)] * len(texts), texts)
        merits = [
            likelihood - unchanged + SLANT_BONUS * each.is_of_slant + WORD_BONUS * (text.count(" ") > plain.count(" "))
            for each, text, likelihood in zip(candidates, texts[1:], likelihoods, strict=True)
        ]
        return sorted((each for each in zip(merits, candidates, strict=True) if each[0] >= MIN_MERIT), reverse=True)

    def _edit(self, headline: str, to_side: str, ranked: list[tuple[float, Candidate]]) -> Output:
        """Each edit is added to those that have passed, so that one bad edit costs no good one."""
        made, outputs = list[Candidate](), list[Output]()
        for merit, each in ranked:
            if len(made) == MAX_MADE or len(outputs) == MAX_CHECKED or (made and merit < MIN_FURTHER_MERIT):
                break
            if all(_go_together(each, other) for other in made):
                flip = edited(headline, [one.edit for one in (*made, each)], self.tools.lexicon)
                is_of_slant = any(one.is_of_slant for one in (*made, each))
                gates = Gates(headline, self.tools.lexicon, self.tools.entailment, to_side, is_of_slant)
                outputs.append(select([flip], [0], gates.all()))
                made += [each] if outputs[-1].text else []
        unknown = Output(None, f"the flipper knows no rewording that moves it to the {to_side} and keeps its facts")
        return next((output for output in reversed(outputs) if output.text), outputs[0] if outputs else unknown)


def _go_together(first: Candidate, second: Candidate) -> bool:
    """The flipper saw each alone, so they must not be for one place, touch, or say the same word."""
    one, other = first.edit, second.edit
    shared = facts.longer_words(one.text) & facts.longer_words(other.text)
    return not shared and first.place != second.place and (one.end + 1 < other.start or other.end + 1 < one.start)
