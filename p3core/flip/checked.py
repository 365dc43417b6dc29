"""What `reframe` and `prompted` share: several drafts, the gates, and then the checker's choice."""

from typing import Any, ClassVar

from p3core.flip.checker import Verdict
from p3core.flip.gates import MAX_ADDED_WORDS, Gates
from p3core.flip.lessons import UNFRAMED
from p3core.flip.method import Flipper
from p3core.flip.writer import Draft
from p3core.inference.selection import NO_ANSWER, Output, first_fault, select
from p3core.stance.reading import NOT_POLITICAL, Reading

NO_FRAMING = "the headline has no political framing to flip"
MIN_POLITICAL = 0.92  # a writer finds a slant for anything, so the headline must be plainly about politics
MIN_SLANT = 0.7  # of an article's sentence that is to be reworded, on the scale from -3 to 3
CAUTION = 3  # among the drafts that pass, clumsiness or a changed fact weighs so many times as much as a weak lean
_DOUBTS = ("may read clumsily", "may change a fact", "may not lean as asked")


class Checked(Flipper):
    is_baseline = False
    batch_size = 4
    n_drafts: ClassVar[int]

    @property
    def least(self) -> Verdict:
        """What the checker must give a draft."""
        return Verdict(natural=0.7, facts=0.88, leans=0.55)

    @property
    def settings(self) -> dict[str, Any]:
        own = {"candidates": self.n_drafts, "least": self.least._asdict(), "checker": self.tools.flipper.model_id}
        return own | {"entailment": self.tools.entailment_checkpoint}

    def drafts(self, requests: list[tuple[str, str]], thing: str) -> list[list[Draft]]:
        """For each headline or sentence and the side to flip it to, the likeliest first."""
        raise NotImplementedError

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        readings = self.tools.stance([self._readable(headline) for headline, _ in requests])
        return self._flips(requests, list(map(_why_unframed, readings)), "headline")

    def write_sentences(self, sentences: list[str], to_side: str) -> list[Output]:
        refusals = [None if _is_slanted(each, to_side) else NO_FRAMING for each in self.tools.stance(sentences)]
        return self._flips([(sentence, to_side) for sentence in sentences], refusals, "sentence")

    def _flips(self, requests: list[tuple[str, str]], refusals: list[str | None], thing: str) -> list[Output]:
        wanted = {n: (self._readable(text), side) for n, (text, side) in enumerate(requests) if not refusals[n]}
        outputs = [Output(None, why) for why in refusals]
        for n, drafts in zip(wanted, self.drafts(list(wanted.values()), thing) if wanted else [], strict=True):
            flip, reason = self._chosen(*wanted[n], drafts, thing)
            outputs[n] = Output(flip and _in_the_case_of(requests[n][0], flip), reason)
        return outputs

    def _readable(self, text: str) -> str:
        return self.tools.lexicon.with_capitals(text) if text.islower() or text.isupper() else text

    def _chosen(self, text: str, to_side: str, drafts: list[Draft], thing: str) -> Output:
        if not any(draft.text for draft in drafts):
            return Output(None, NO_ANSWER)
        written = {draft.text: draft for draft in reversed(drafts) if draft.text != UNFRAMED}
        if drafts[0].text not in written:
            return Output(None, NO_FRAMING)
        gates = Gates(text, self.tools.lexicon, MAX_ADDED_WORDS[thing]).all()
        if not (passed := [draft for draft in written.values() if draft.text and not first_fault(draft.text, gates)]):
            return select(list(written), [0] * len(written), gates)
        verdicts = dict(zip((each.text for each in passed), self.tools.verdicts(text, to_side, passed), strict=True))
        return select(
            list(verdicts),
            [(each.natural * each.facts) ** CAUTION * each.leans for each in verdicts.values()],
            [lambda flip: self._doubt(verdicts[flip])],
        )

    def _doubt(self, verdict: Verdict) -> str | None:
        return next((doubt for doubt, p, least in zip(_DOUBTS, verdict, self.least, strict=True) if p < least), None)


def _why_unframed(reading: Reading) -> str | None:
    if reading.reason not in (None, NOT_POLITICAL):
        return f"the headline is {reading.reason}"
    return None if (reading.p_political or 0) >= MIN_POLITICAL else NO_FRAMING


def _is_slanted(reading: Reading, to_side: str) -> bool:
    """Whether it leans away from the side."""
    return {"left": reading.lean, "right": -reading.lean, "center": abs(reading.lean)}[to_side] >= MIN_SLANT


def _in_the_case_of(headline: str, flip: str) -> str:
    return flip.upper() if headline.isupper() else flip.lower() if headline.islower() else flip
