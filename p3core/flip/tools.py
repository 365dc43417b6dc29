"""The models that flip methods share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from p3core.flip.checker import Checker, Verdict
from p3core.flip.clues import Witnesses
from p3core.flip.lexicon import Lexicon
from p3core.flip.phrasing import Phrasing
from p3core.flip.writer import Draft
from p3core.inference.defaults import ENTAILMENT_MODEL
from p3core.inference.entailment import Entailment
from p3core.inference.language_model import LanguageModelSettings
from p3core.stance.reading import StanceReader
from p3core.training.cards import STARTERS, Model, untrained

_STANCE = STARTERS / "stance"  # always the packaged model, because the checker was taught on its readings


@dataclass
class Tools:
    """Each model is loaded when it is first needed."""

    flipper: Model
    entailment_checkpoint: str = ENTAILMENT_MODEL
    language_model: LanguageModelSettings = field(default_factory=LanguageModelSettings)
    trained: Callable[[str], Model] = untrained  # the current model of a role that has no starter

    @property
    def checkpoints(self) -> list[str]:
        """Those of the checker."""
        return [self.entailment_checkpoint, Model.at(_STANCE).card.settings["base"]]

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(self.entailment_checkpoint)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.flipper.folder)

    @cached_property
    def stance(self) -> StanceReader:
        return StanceReader(Model.at(_STANCE))

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self.stance, self.entailment, Phrasing.load(self.flipper.folder))

    @cached_property
    def _checker(self) -> Checker:
        return Checker.load(self.flipper.folder)

    def verdicts(self, headline: str, to_side: str, drafts: Sequence[Draft]) -> list[Verdict]:
        return list(map(self._checker.verdict, self._witnesses.clues(headline, to_side, drafts)))
