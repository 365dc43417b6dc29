"""What the checker knows of a draft: how other models read it, and how far it strays from the taught phrasing."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from p3core.flip.phrasing import Edit, Phrasing, edits, tokens
from p3core.flip.writer import Draft
from p3core.inference.entailment import Entailment
from p3core.stance.reading import StanceReader

Clues = dict[str, float]  # by name. One that is missing counts as its mean, or if it is about a word, as 0

_SIGNS = {"left": -1, "right": 1}
_MIN_LETTERS = 4  # of a word that says something


class Witnesses(NamedTuple):
    stance: StanceReader
    entailment: Entailment
    phrasing: Phrasing

    def clues(self, headline: str, to_side: str, drafts: Sequence[Draft]) -> list[Clues]:
        before, *after = (each.lean for each in self.stance([headline, *(draft.text for draft in drafts)]))
        return [
            slant_clues(before, lean, to_side)
            | self._entailed(headline, draft.text)
            | phrasing_clues(self.phrasing, headline, to_side, draft)
            for draft, lean in zip(drafts, after, strict=True)
        ]

    def _entailed(self, headline: str, flip: str) -> Clues:
        found = self.entailment.probabilities([(flip, headline), (headline, flip)]).clip(1e-3, 1 - 1e-3).ravel()
        names = ("keeps", "contradicts", "follows", "is contradicted")
        return {name: math.log(p / (1 - p)) for name, p in zip(names, found, strict=True)}


def slant_clues(before: float, after: float, to_side: str) -> Clues:
    before, after = (_SIGNS[to_side] * each if to_side in _SIGNS else -abs(each) for each in (before, after))
    return {"slant": after, "slant before": before, "moved": math.tanh(after - before)}


def phrasing_clues(phrasing: Phrasing, headline: str, to_side: str, draft: Draft) -> Clues:
    made, had, has = edits(headline, draft.text), set(tokens(headline)), tokens(draft.text)
    added = [word for edit in made for word in edit.new]
    new = [word for word in added if word not in had]
    lost = [word for word in had.difference(has) if len(word) >= _MIN_LETTERS]
    pairs = [pair for edit in made for pair in edit.pairs()]
    counts = {
        "edits": len(made),
        "added": len(added),
        "lost": len(lost),
        "repeated": sum(len(word) >= _MIN_LETTERS and has.count(word) > 1 for word in added),
        "shifted": sum(word in had and len(word) >= _MIN_LETTERS for word in added),
        "unknown words": sum(not phrasing.added(word) for word in new),
        "unknown pairs": sum(not phrasing.added(pair) for pair in pairs),
        "unknown swaps": sum(_is_untaught(edit, phrasing) for edit in made),
        "lost and seldom dropped": sum(phrasing.dropped(word) < 0.1 for word in lost),
        "rarest word": min(map(phrasing.added, new), default=0),
        "rarest pair": min(map(phrasing.added, pairs), default=0),
    }
    leans = [phrasing.lean(each, to_side) for each in (*new, *pairs)] or [0.0]
    clues = {name: math.log1p(count) for name, count in counts.items()}
    clues |= {"lean": math.asinh(sum(leans)), "most lean": max(leans), "least lean": min(leans)}
    if draft.surprise is not None:
        clues |= {"surprise": draft.surprise, "surprise by word": draft.surprise / (len(added) + 2)}
    return clues | dict.fromkeys(_wordings(made), 1.0)


def _is_untaught(edit: Edit, phrasing: Phrasing) -> bool:
    is_swap = any(len(word) >= _MIN_LETTERS for word in edit.old)
    return is_swap and not any(map(phrasing.swapped, edit.swaps()))


def _wordings(made: list[Edit]) -> Iterator[str]:
    for edit in made:
        place = "lead-in" if edit.before == "^" else "ending" if edit.after == "$" else "inside"
        yield f"+{place} {'swap' if edit.old and edit.new else 'cut' if edit.old else min(len(edit.new), 3)}"
        yield from (f"+{words}" for words in (*edit.new, *edit.pairs()))
