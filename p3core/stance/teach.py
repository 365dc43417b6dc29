"""Fine-tunes a pretrained encoder to predict slant, with a LoRA adapter."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from p3core.inference.pretrained import on_device
from p3core.sequences import in_batches
from p3core.stance.lessons import Lesson
from p3core.stance.reader import Reader
from p3core.stance.rubric import LABELS

OUTLET = "the outlet"  # replaces each outlet's name in the input


class StanceRecipe(NamedTuple):
    window_tokens: int = 256
    max_windows: int = 2  # per text
    opening_weight: float = 2  # the first window's weight. The others have 1
    labelled: int = 40  # examples of each kind, from the packaged labels
    soft: int = 600  # passages with an encoder's probabilities, so that the model does not forget how to score articles
    rated: int = 0  # articles whose only target is their outlet's side
    side_weight: float = 0.3  # the loss weight of the outlet's side. The slant has 1
    frozen_share: float = 0.43  # the share of the layers that is frozen, from the bottom
    rank: int = 16
    batch_size: int = 16
    batch_tokens: int = 640  # a maximum. On a CPU, batches that exceed its cache take twice as long
    accumulation: int = 3
    learning_rate: float = 1.5e-4


FURTHER = StanceRecipe()  # for an adapter that already reads slant
AFRESH = StanceRecipe(labelled=20_000, soft=100_000, rated=20_000, frozen_share=0, learning_rate=3e-4)


class Job(NamedTuple):
    base: str
    start: Path | None  # the adapter to go on from
    lessons: Sequence[Lesson]
    names: Sequence[str]  # of the outlets to mask
    recipe: StanceRecipe


def teach(job: Job, folder: Path, state: Path, minutes: float | None) -> float:
    """Write the adapter to `folder`, and return the share of the steps that were done.

    That is below 1 only if `minutes` ran out. A later call then resumes from the checkpoint file `state`.
    """
    import torch

    from p3core.stance.network import Network
    from p3core.training.loop import Schedule, batches, fit, save_adapter

    recipe, (adapted, tokenizer) = job.recipe, _adapted(job)
    reading = {"max_windows": recipe.max_windows, "opening_weight": recipe.opening_weight, "stand_in": OUTLET}
    network = Network(adapted)
    reader = Reader.of(adapted.config, tokenizer, job.names, recipe.window_tokens, **reading)
    weights = on_device([1.0] * len(LABELS) + [recipe.side_weight] * (adapted.config.num_labels - len(LABELS)))

    def loss(step: list[tuple[list[int], Lesson]]) -> torch.Tensor:
        inputs = reader.inputs([tokens for tokens, _ in step])
        logits = network(**{name: on_device(values) for name, values in inputs.items()}).float()
        logs = torch.cat([part.log_softmax(dim=1) for part in logits.tensor_split([len(LABELS)], dim=1)], dim=1)
        return -(on_device([each.targets for _, each in step]) * weights * logs).sum() / recipe.batch_size

    schedule = Schedule(1, recipe.batch_size, recipe.learning_rate, accumulation=recipe.accumulation)
    openings = (ids[: reader.width] for ids in reader.tokens([reader.masked(each.text) for each in job.lessons]))
    steps = [
        part
        for batch in batches(list(zip(openings, job.lessons, strict=True)), lambda each: len(each[0]), schedule)
        for part in in_batches(batch, recipe.batch_tokens // (len(batch[-1][0]) + 1) or 1)
    ]
    random.Random(0).shuffle(steps)
    done = fit(f"Teaching {Path(job.base).name}", network, steps, loss, schedule, state, minutes)
    save_adapter(adapted, job.base, folder)
    reader.save(folder)
    return done / len(steps)


def _adapted(job: Job) -> tuple[Any, Any]:
    from peft import LoraConfig, get_peft_model

    from p3core.inference.int8 import Linear, has_int8
    from p3core.stance.network import open_encoder
    from p3core.training.adapters import freeze_lowest

    adapted, tokenizer = open_encoder(job.base, job.start, is_trainable=True)
    if not job.start:
        rank = job.recipe.rank
        lora = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="SEQ_CLS")
        adapted = get_peft_model(adapted, lora)
    parts = freeze_lowest(adapted, job.recipe.frozen_share)
    # int8 is twice as fast on a CPU. Through the lowest layers, its gradient is mostly noise.
    for part in parts if job.recipe.frozen_share and has_int8() else ():
        part.base_layer = Linear(part.base_layer)
    return adapted, tokenizer
