"""`reframe`: the flipper's own language model writes the drafts."""

from functools import cached_property

from p3core.flip.checked import Checked
from p3core.flip.writer import Draft, Writer


class Reframe(Checked):
    kind = "reframe"
    n_drafts = 8

    @property
    def model_id(self) -> str:
        return self.tools.flipper.model_id

    @property
    def checkpoints(self) -> list[str]:
        return [self.tools.flipper.card.settings["base"], *self.tools.checkpoints]

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.tools.flipper.card.settings["base"], self.tools.flipper.folder)

    def drafts(self, requests: list[tuple[str, str]], thing: str) -> list[list[Draft]]:
        n = self.n_drafts if thing == "headline" else self.n_drafts // 2  # a sentence is twice as long
        return [self._writer.drafts(text, to_side, n) for text, to_side in requests]
