"""`reframe`: the flipper writes candidates of two kinds, and the checker chooses one or declines."""

from typing import Any

from p3core.flip.checked import NO_FRAMING, Checked
from p3core.flip.edits import edits
from p3core.flip.gates import Gates
from p3core.flip.page import Page
from p3core.flip.recasts import recasts
from p3core.selection import Output

EDITS, RECASTS = 10, 5
MAX_UNFRAMED = 0.5


class Reframe(Checked):
    kind = "reframe"

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"edits": EDITS, "recasts": RECASTS}

    def candidates(self, page: Page, gates: Gates, is_headline: bool) -> list[str] | Output:
        """An article's sentence is only edited, since it must still follow from the one before."""
        if page.p_unframed() > MAX_UNFRAMED:
            return Output(None, NO_FRAMING)
        return list(
            dict.fromkeys([*edits(page, gates, EDITS), *(recasts(page, gates, RECASTS) if is_headline else ())])
        )
