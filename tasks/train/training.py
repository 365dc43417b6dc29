"""What a training run is asked to do."""

from dataclasses import dataclass
from typing import Literal, get_args

from p3core.errors import InputError

MainModel = Literal["stance", "summarizer", "flipper", "p3sum"]
FlipBaseline = Literal["autoencoder", "autoencoder-headlines", "pointer-generator", "delete-retrieve-generate"]
Trainable = Literal[MainModel, FlipBaseline]
StanceRole = Literal["stance", "small", "guide", "judge"]
Preset = Literal["small", "paper"]
MAIN_MODELS: tuple[Trainable, ...] = get_args(MainModel)

_MODELS_THAT_TAKE = {
    "role": ("stance",),
    "labels": ("stance",),
    "preset": ("p3sum", *get_args(FlipBaseline)),
    "learn_from": ("stance", "summarizer", "p3sum"),
    "base": ("stance", "flipper", "p3sum"),
}


@dataclass(frozen=True)
class Training:
    models: tuple[Trainable, ...] = ()
    minutes: float | None = None  # for each model. A later run continues a training that was stopped
    base: str | None = None  # the pretrained model to fine-tune
    role: StanceRole | None = None  # the one stance model to train
    preset: Preset | None = None
    learn_from: str | None = None  # the method that writes the missing summaries or slant labels
    labels: str | None = None  # a file of texts and their slants

    def __post_init__(self) -> None:
        for given, kind in ((self.models, Trainable), ([self.role], StanceRole), ([self.preset], Preset)):
            if wrong := [name for name in given if name and name not in get_args(kind)]:
                raise InputError(f"{wrong[0]!r} is not one of {', '.join(get_args(kind))}")
        for option, models in _MODELS_THAT_TAKE.items():
            if getattr(self, option) and (others := [model for model in self.models if model not in models]):
                raise InputError(f"--{option.replace('_', '-')} does not go with `p3 train {others[0]}`")
        if "stance" in self.models and self.learn_from not in (None, "prompted"):
            raise InputError("the stance model learns only from a language model's labels: use `--learn-from prompted`")
        if "summarizer" in self.models and not (self.learn_from or "prompted").startswith("prompted"):
            raise InputError("the summariser learns only from a language model: use `--learn-from prompted-rubric`")
        if self.base and self.role == "small":
            raise InputError("--base does not go with `--role small`, which is a bag of words")
        if self.base and len(self.models) > 1:
            raise InputError("--base goes with one model at a time")

    @property
    def flip_baselines(self) -> list[str]:
        return [model for model in self.models if model not in MAIN_MODELS]

    @property
    def stages(self) -> list[str]:
        return [f"train-{model}" if model in MAIN_MODELS else "train-flip-baselines" for model in self.models]
