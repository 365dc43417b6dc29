"""`reframe`: the flipper proposes small edits, and the checker chooses one or declines."""

from typing import Any

from p3core.flip.checked import NO_FRAMING, Checked
from p3core.flip.edits import edits
from p3core.flip.gates import Gates
from p3core.flip.page import Page
from p3core.flip.terms import swaps
from p3core.selection import Output

EDITS, MAX_SWAPS = 12, 4
MAX_UNFRAMED = 0.5


class Reframe(Checked):
    kind = "reframe"

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"edits": EDITS}

    def slant_against(self, sentence: str, to_side: str) -> float:
        return len(swaps(sentence, to_side))

    def candidates(self, page: Page, gates: Gates, is_headline: bool) -> list[str] | Output:
        if is_headline and page.p_unframed() > MAX_UNFRAMED:
            return Output(None, NO_FRAMING)
        swapped = [each for each in swaps(page.headline, page.to_side) if not gates.fault(each)][:MAX_SWAPS]
        return list(dict.fromkeys([*swapped, *(edits(page, gates, EDITS) if is_headline else ())]))
