"""How much a summary differs from the draft that it started from."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from p3core.metrics import Scores
from p3core.metrics.abstractiveness import tokens


def changed(drafts: Sequence[str], summaries: Sequence[str]) -> Scores:
    """The share of a summary's words and punctuation that is not in its draft, in order. Deletions do not count."""
    return {"changed": [_new(tokens(draft), tokens(each)) for draft, each in zip(drafts, summaries, strict=True)]}


def _new(draft: list[str], summary: list[str]) -> float:
    kept = sum(run.size for run in SequenceMatcher(None, draft, summary, autojunk=False).get_matching_blocks())
    return 1 - kept / len(summary) if summary else 0.0
