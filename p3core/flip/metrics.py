"""What a flip keeps of its headline, and how likely a reviewer is to find it good."""

from collections.abc import Sequence

from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.tools import Tools
from p3core.flip.writer import Draft
from p3core.inference.selection import first_fault
from p3core.metrics import Scores
from p3core.text import facts


def facts_kept(lexicon: Lexicon, headlines: Sequence[str], flips: Sequence[str]) -> Scores:
    """`facts_kept` is by the gates' own rules, so it is 1 for a gated method. `copied`: no word has changed.

    Letter case is set aside, since the paper's models write in lower case.
    """
    pairs = [(headline.lower(), flip.lower()) for headline, flip in zip(headlines, flips, strict=True)]
    return {
        "facts_kept": [float(not first_fault(flip, Gates(headline, lexicon).on_facts())) for headline, flip in pairs],
        "copied": [float(facts.words(headline) == facts.words(flip)) for headline, flip in pairs],
    }


def good_chance(tools: Tools, to_side: str, headlines: Sequence[str], flips: Sequence[str]) -> Scores:
    """By the checker. It is 0 for a declined flip, given as "", and for one that fails a gate, as a copy does."""

    def chance(headline: str, flip: str) -> float:
        is_out = not flip or first_fault(flip, Gates(headline, tools.lexicon).all())
        return 0.0 if is_out else tools.verdicts(headline, to_side, [Draft(flip)])[0].good

    return {"good_chance": list(map(chance, headlines, flips))}
