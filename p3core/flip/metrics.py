"""What a flip keeps of its headline."""

from collections.abc import Sequence

from p3core.flip.gates import WordGates
from p3core.flip.lexicon import Lexicon
from p3core.inference.selection import first_fault
from p3core.metrics import Scores
from p3core.text import facts


def facts_kept(lexicon: Lexicon, headlines: Sequence[str], flips: Sequence[str]) -> Scores:
    """`facts_kept` is by the gates' own rules, so it is 1 for a gated method. `copied`: no word has changed.

    Letter case is set aside, since the paper's models write in lower case.
    """
    pairs = [(headline.lower(), flip.lower()) for headline, flip in zip(headlines, flips, strict=True)]
    return {
        "facts_kept": [
            float(not first_fault(flip, WordGates(headline, lexicon).on_facts())) for headline, flip in pairs
        ],
        "copied": [float(facts.words(headline) == facts.words(flip)) for headline, flip in pairs],
    }
