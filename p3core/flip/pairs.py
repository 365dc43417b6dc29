"""Lessons from two outlets' real headlines of one event."""

from p3core.flip.gates import Gates
from p3core.flip.lessons import Flip, Lesson
from p3core.flip.lexicon import Lexicon
from p3core.inference.entailment import Entailment
from p3core.inference.selection import first_fault

MIN_ENTAILMENT = 0.5  # of each headline by the other


def lessons_of_pair(left: str, right: str, lexicon: Lexicon, entailment: Entailment) -> list[Lesson]:
    """Each direction that passes the gates. Most real pairs report different facts, and would teach inventing."""
    passed = [
        Lesson(headline, [Flip(to_side, "", flip)])
        for headline, to_side, flip in ((left, "right", right), (right, "left", left))
        if not first_fault(flip, Gates(headline, lexicon).all())
    ]
    return passed if passed and entailment.sameness(left, right) >= MIN_ENTAILMENT else []
