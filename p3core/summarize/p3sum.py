"""`p3sum`: guided simplex diffusion, from noise or, as `p3sum:METHOD`, from that method's summary."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from p3core.diffusion.settings import SAMPLING, DiffusionRecipe, Sampling
from p3core.inference.selection import Output
from p3core.summarize.guided import Guided
from p3core.summarize.method import Summarizer, Tools
from p3core.text.hashing import number
from p3core.training.cards import Model

if TYPE_CHECKING:
    from p3core.diffusion.sampler import Sampler


class P3SumRaw(Summarizer):
    """The sampler's own output, with no gate."""

    kind = "p3sum-raw"
    takes = "METHOD"
    batch_size = 4
    is_guided = True

    def __init__(self, tools: Tools, argument: str = "") -> None:
        from p3core.summarize import summarizer

        super().__init__(tools, argument)
        self.drafter = summarizer(argument, tools) if argument else None

    @property
    def model_id(self) -> str:
        return self._model.model_id

    @property
    def settings(self) -> dict[str, Any]:
        guide = {"guide": self.tools.guide_id} if self.is_guided else {}
        return (
            asdict(self._sampling)
            | guide
            | ({"draft": [self.drafter.model_id, self.drafter.settings]} if self.drafter else {})
        )

    @property
    def checkpoints(self) -> list[str]:
        return self.drafter.checkpoints if self.drafter else []

    @cached_property
    def _model(self) -> Model:
        return self.tools.trained("p3sum")

    @property
    def _sampling(self) -> Sampling:
        given = {name: value for name, value in asdict(self.tools.sampling).items() if value is not None}
        sampling = replace(SAMPLING[self._model.card.settings["preset"]], **given)
        return sampling if self.is_guided else replace(sampling, weight=0)

    @cached_property
    def _sampler(self) -> "Sampler":
        from p3core.diffusion.denoiser import Denoiser
        from p3core.diffusion.sampler import Sampler

        recipe = DiffusionRecipe(**self._model.card.settings["recipe"])
        denoiser = Denoiser(str(self._model.folder), recipe).requires_grad_(False)
        return Sampler(denoiser, self._sampling, self.tools.guide if self.is_guided else None)

    def drafts(self, texts: list[str], count: int) -> list[list[str]]:
        from p3core.diffusion.simplex import Noise
        from p3core.diffusion.train import source_text

        denoiser = self._sampler.denoiser
        sources = denoiser.source_ids([source_text(text, denoiser.recipe) for text in texts])
        stances = sources.new_tensor(self.tools.guide.probabilities(texts).argmax(axis=1))
        starts = denoiser.target_ids(self._drafted(self.drafter, texts)) if self.drafter else None
        noises = (Noise([number(text, draw) for text in texts]) for draw in range(count))
        drawn = [denoiser.texts(self._sampler.sample(sources, stances, noise, starts)) for noise in noises]
        return list(map(list, zip(*drawn, strict=True)))

    def _drafted(self, drafter: Summarizer, texts: list[str]) -> list[str]:
        found = self.tools.written(drafter, texts)
        missing = [text for text in texts if text not in found]
        found |= {text: output.text or "" for text, output in zip(missing, drafter(missing), strict=True)}
        return [found[text] for text in texts]


class P3SumUnguided(P3SumRaw):
    kind = "p3sum-unguided"
    is_guided = False


class P3Sum(P3SumRaw):
    kind = "p3sum"
    is_baseline = False

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {
            "entailment": self.tools.entailment_checkpoint,
            "chooser": self.tools.chooser.model_id,
        }

    @property
    def checkpoints(self) -> list[str]:
        return super().checkpoints + Guided(self.tools).checkpoints

    def write(self, texts: list[str], headlines: Sequence[str | None]) -> list[Output]:
        guided = Guided(self.tools)
        readings = map(guided.chooser.read, texts, headlines)
        return [guided.mended(*each) for each in zip(texts, readings, self.drafts(texts, 1), strict=True)]
