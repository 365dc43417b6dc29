"""What a flip keeps of its headline, and whether a reviewer is likely to find it good."""

from collections.abc import Sequence

from p3core import facts
from p3core.flip.clues import clues_of
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import Tools
from p3core.flip.page import Page
from p3core.metrics.stance import Scores
from p3core.selection import first_fault


def facts_kept(lexicon: Lexicon, headlines: Sequence[str], flips: Sequence[str]) -> Scores:
    """`facts_kept` is by the gates' own rules, so it is 1 for a gated method. `copied`: no word has changed.

    Letter case is set aside, since the paper's models write in lower case.
    """
    pairs = [(headline.lower(), flip.lower()) for headline, flip in zip(headlines, flips, strict=True)]
    return {
        "facts_kept": [float(not first_fault(flip, Gates(headline, lexicon).on_facts())) for headline, flip in pairs],
        "copied": [float(facts.words(headline) == facts.words(flip)) for headline, flip in pairs],
    }


def good_flip(tools: Tools, to_side: str, headlines: Sequence[str], flips: Sequence[str]) -> Scores:
    """The checker's chance that a flip is natural, true and leans as asked. 0 for none, a copy or a changed fact."""

    def chance(headline: str, flip: str) -> float:
        gates = Gates(headline, tools.lexicon)
        if not flip or first_fault(flip, [gates.is_reworded, *gates.on_facts()]):
            return 0
        return round(tools.checker.verdicts(clues_of(Page(tools.writer, headline, to_side), [flip]))[0].good, 4)

    return {"good_flip": list(map(chance, headlines, flips))}
