"""From chosen or written sentences to a summary that stands alone, and that the checker has read."""

from collections.abc import Callable, Sequence

import numpy as np

from p3core.inference.entailment import Entailment
from p3core.summarize.chooser import Choice, Reading
from p3core.summarize.editor import Editor
from p3core.summarize.faithfulness import Faithfulness
from p3core.summarize.wording import Wording

MIN_OPINION, MIN_VIEW = 0.7, 0.65  # the probabilities that the article is a column, and the sentence its author's view
MIN_CLEAR = 0.4  # the probability that a reader understands a source sentence that stands in for a failed one


class Drafting:
    def __init__(self, reading: Reading, entailment: Callable[[], Entailment], is_lenient: bool = False) -> None:
        self._reading, self._wordings = reading, reading.article.wordings
        self.editor = Editor(self._wordings)
        self.checker = Faithfulness(reading.article.parts, entailment, is_lenient)

    def finished(self, choice: Choice, is_checked: bool = False) -> list[str]:
        """With `is_checked`, an edit that the checker fails gives way to the author's own sentence."""
        summary: list[str] = []
        for index, sentence in zip(choice.chosen, choice.told, strict=True):
            is_failed = is_checked and not self.checker.passes(sentence)
            summary.append(self._attributed(index, self.editor.unconnected(index) if is_failed else sentence, summary))
        return summary

    def mended(self, draft: Sequence[str]) -> list[str]:
        """A sentence that fails gives way to its source, or is dropped where that could not be understood there.

        Empty where the opening is lost, or no sentence passed.
        """
        summary, drawn_on, n_passed, is_intact = list[str](), list[int](), 0, True
        for sentence in draft:
            sources = self.checker.sources(sentence)[:1]
            if is_intact := self.checker.passes(sentence) and (is_intact or not _leans_back(sentence)):
                n_passed += 1
                summary += [sentence] if sentence not in summary else []
            elif sources and sources[0] not in drawn_on and self._is_clear(drawn_on, sources[0]):
                edited = self.editor.edited(sources[0], " ".join(summary), False)
                summary.append(self._attributed(sources[0], edited, summary))
            elif summary:
                continue
            else:
                return []
            drawn_on += sources
        return summary if n_passed else []

    def _is_clear(self, chosen: Sequence[int], index: int) -> bool:
        article = self._reading.article
        if not article.is_whole(index) or self._wordings[index].points_outside(article.known(chosen)):
            return False
        return self.editor.can_move(index) and bool(np.exp(self._reading.follow(chosen, [index])[0]) >= MIN_CLEAR)

    def _attributed(self, index: int, sentence: str, earlier: list[str]) -> str:
        """A column's first claim is marked as its author's, and so is each sentence that says "I"."""
        reading, wording = self._reading, self._wordings[index]
        is_marked = any("he author " in each for each in earlier)
        if wording.unquoted.startswith("_"):
            return sentence
        if reading.p_opinion < MIN_OPINION or reading.article.is_quoted[index] or wording.speeches:
            return sentence
        if wording.is_first_person:
            return self.editor.attributed(self.editor.bracketed(index, sentence), not is_marked)
        if reading.p_view[index] >= MIN_VIEW and not is_marked:
            return self.editor.attributed(sentence, not is_marked)
        return sentence


def _leans_back(sentence: str) -> bool:
    wording = Wording(sentence)
    return bool(wording.connective) or wording.has_loose_pronoun or wording.opens_with_a_pointer
