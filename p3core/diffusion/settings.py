"""What is trained, and how it is sampled. `paper` follows P³SUM, and where it is silent its code and that of TESS."""

from dataclasses import astuple, dataclass
from typing import NamedTuple


class DiffusionRecipe(NamedTuple):
    base: str
    source_tokens: int
    target_tokens: int
    is_source_blind: bool  # to the target, so that it is encoded once
    is_sparse: bool  # it reads the likeliest tokens of S_t and a mask for the doubt, not all of sm(S_t)
    is_focused: bool  # most noise levels are drawn from where tokens are decided
    trains_embeddings: bool
    updates: int
    batch_size: int
    accumulation: int
    learning_rate: float


@dataclass(frozen=True)
class Sampling:
    """None takes the value of the model's preset."""

    steps: int | None = None
    weight: float | None = None  # lambda, of the guide's gradient
    by_probabilities: bool | None = None  # that gradient. Else by the logits, as in the paper
    draft_noise: float = 0.26  # t/T at which a draft starts
    top_p: float | None = None
    candidates: int | None = None  # tokens of a position that are guided and drawn from. 0 is the whole vocabulary
    shortlist: int | None = None  # common tokens that a sparse model writes besides its inputs'. 0 is all
    patience: int | None = None  # steps without a change after which a summary is done. 0 never stops early
    int8: bool | None = None  # on an x86 processor. Else bfloat16 where the hardware has it

    def __post_init__(self) -> None:
        if not (0 < self.draft_noise <= 1 and 0 < (1 if self.top_p is None else self.top_p) <= 1):
            raise ValueError("p3sum.draft_noise and p3sum.top_p must be above 0, and at most 1")
        if self.steps == 0 or min(value or 0 for value in astuple(self)) < 0:
            raise ValueError("p3sum.steps must be 1 or more, and weight, candidates, shortlist and patience 0 or more")


PRESETS = {
    "paper": DiffusionRecipe("FacebookAI/roberta-base", 412, 100, False, False, False, True, 20_000, 4, 8, 3e-5),
    "small": DiffusionRecipe("distilbert/distilroberta-base", 256, 100, True, True, True, False, 2700, 4, 1, 1e-4),
}
SAMPLING = {
    "paper": Sampling(1000, 125.0, False, top_p=0.95, candidates=0, shortlist=0, patience=0, int8=False),
    "small": Sampling(8, 12.0, True, top_p=0.5, candidates=64, shortlist=8192, patience=3, int8=True),
}
