"""The baselines as flip methods."""

from functools import cached_property
from typing import TYPE_CHECKING

from p3core.flip.baselines.recipes import BASELINES
from p3core.flip.baselines.vocabulary import split_words
from p3core.flip.method import Flipper
from p3core.inference.selection import Output
from p3core.training.cards import Model

if TYPE_CHECKING:
    from p3core.flip.baselines.network import Network


class Baseline(Flipper):
    batch_size = 100

    @property
    def model_id(self) -> str:
        return self._model.model_id

    @cached_property
    def _model(self) -> Model:
        return self.tools.trained(self.kind)

    @cached_property
    def _network(self) -> "Network":
        from p3core.flip.baselines.train import load_baseline

        return load_baseline(self._model)

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        refusal = Output(None, f"{self.kind} knows only the left and the right")
        return [refusal if to == "center" else Output(self._network.flip(split_words(h), to)) for h, to in requests]


BASELINE_METHODS: dict[str, type[Flipper]] = {role: type(role, (Baseline,), {"kind": role}) for role in BASELINES}
