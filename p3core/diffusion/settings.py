"""Training and sampling presets. `paper` follows the P³SUM paper, with gaps filled from its code and from TESS."""

from dataclasses import astuple, dataclass
from typing import NamedTuple


class DiffusionRecipe(NamedTuple):
    base: str
    source_tokens: int
    target_tokens: int
    is_source_blind: bool  # the source does not attend to the target, so it is encoded only once
    is_sparse: bool  # the input is the likeliest tokens of S_t plus the mask token, not all of sm(S_t)
    is_focused: bool  # most noise levels are drawn from the range in which tokens get decided
    trains_embeddings: bool
    updates: int
    batch_size: int
    accumulation: int
    learning_rate: float


@dataclass(frozen=True)
class Sampling:
    """Sampling settings. A field that is None takes its value from the model's preset."""

    steps: int | None = None
    weight: float | None = None  # lambda, the weight of the guide's gradient
    by_probabilities: bool | None = None  # take the gradient for the probabilities, not the paper's logits
    draft_noise: float = 0.26  # t/T at which a draft starts
    top_p: float | None = None
    candidates: int | None = None  # tokens per position that are guided and sampled from. 0 means all
    shortlist: int | None = None  # common tokens that a sparse model may write, besides its inputs'. 0 means all
    patience: int | None = None  # steps without a change after which a summary is done. 0 never stops early
    int8: bool | None = None  # only on x86. Otherwise bfloat16 is used where the hardware supports it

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
