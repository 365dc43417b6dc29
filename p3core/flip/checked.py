"""What `reframe` and `prompted` share: which texts they decline, and how they choose among candidates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from p3core.flip.checker import Verdict
from p3core.flip.clues import clues_of
from p3core.flip.gates import Gates
from p3core.flip.method import Flipper
from p3core.flip.page import Page
from p3core.flip.wording import stems, wording
from p3core.records import OTHER_SIDE
from p3core.selection import Output, select
from p3core.stance.reading import NOT_POLITICAL

NO_FRAMING = "the headline has no political framing to flip"
MAX_SENTENCES = 12  # of one article, the most slanted, since each takes seconds
_SLANTED = 2.5  # the log-odds that only the other side would have brought a word in
_DOUBTS = ("does not read naturally", "may change a fact", "does not lean enough")  # as in a Verdict


class Standard(NamedTuple):
    max_new_words: int
    least: Verdict


class Checked(Flipper):
    is_baseline = False
    batch_size = 4

    @property
    def settings(self) -> dict[str, Any]:
        standard = self.standard(is_headline=True)
        return {"max_new_words": standard.max_new_words, "least": list(standard.least)}

    def standard(self, is_headline: bool) -> Standard:
        """The chances were chosen on held-out candidates. The checker doubts any long sentence more."""
        return Standard(2, Verdict(0.7, 0.85, 0.3) if is_headline else Verdict(0.35, 0.6, 0.5))

    def slant_against(self, sentence: str, to_side: str) -> float:
        """Above 0 for a sentence that is worth flipping, and higher where it is more so."""
        others = [OTHER_SIDE[to_side]] if to_side in OTHER_SIDE else list(OTHER_SIDE)
        return max((wording().lean(stem, side) - _SLANTED for stem in stems(sentence) for side in others), default=0)

    def candidates(self, page: Page, gates: Gates, is_headline: bool) -> list[str] | Output:
        """Or the reason why there are none."""
        raise NotImplementedError

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        return [self._flip(headline, to_side, is_headline=True) for headline, to_side in requests]

    def write_sentences(self, sentences: list[str], to_side: str) -> list[Output]:
        slants = {sentence: self.slant_against(sentence, to_side) for sentence in sentences}
        chosen = [each for each in sorted(slants, key=lambda each: -slants[each]) if slants[each] > 0]
        flips = {sentence: self._flip(sentence, to_side, is_headline=False) for sentence in chosen[:MAX_SENTENCES]}
        return [flips.get(sentence, Output(None, "the sentence has no loaded word")) for sentence in sentences]

    def _flip(self, text: str, to_side: str, is_headline: bool) -> Output:
        if text.isupper() and not text.title().isupper():
            flip, reason = self._flip(text.title().replace("'S", "'s").replace("’S", "’s"), to_side, is_headline)
            return Output(flip and flip.upper(), reason)
        if why := self.tools.stance([text])[0].reason:
            return Output(None, NO_FRAMING if why == NOT_POLITICAL else f"the headline is {why}")
        standard = self.standard(is_headline)
        page, gates = Page(self.tools.writer, text, to_side), Gates(text, self.tools.lexicon, standard.max_new_words)
        if isinstance(candidates := self.candidates(page, gates, is_headline), Output):
            return candidates
        output = self._chosen(page, gates, candidates, standard.least)
        return output._replace(text=output.text.lower()) if output.text and text.islower() else output

    def _chosen(self, page: Page, gates: Gates, candidates: Sequence[str], least: Verdict) -> Output:
        if not candidates:
            return Output(None, "the flipper found no small edit that keeps the facts")
        passed = [each for each in candidates if each and not gates.fault(each)]
        verdicts = dict(zip(passed, self.tools.checker.verdicts(clues_of(page, passed)), strict=True))

        def doubt(flip: str) -> str | None:
            return next((why for why, p, need in zip(_DOUBTS, verdicts[flip], least, strict=True) if p < need), None)

        scores = [verdicts[each].good if each in verdicts else 0 for each in candidates]
        return select(candidates, scores, [*gates.all(), doubt])
