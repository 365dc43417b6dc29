"""The one training loop for neural models: device, precision, checkpoints, exact resume and progress."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, reduce
from safetensors.torch import load_file, save_file

from p3core.inference.pretrained import torch_device
from p3core.progress import progress
from p3core.sequences import in_batches

log = logging.getLogger(__name__)
T = TypeVar("T")

SECONDS_BETWEEN_CHECKPOINTS = 50
WARM_UP = 0.1  # of the steps


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    has_dropout: bool = False  # it costs a CPU a seventh of its time, and a pass or two do not overfit
    accumulation: int = 1  # steps whose gradients make one update. Several processes share them out
    is_steady: bool = False  # the rate neither warms up nor decays
    betas: tuple[float, float] = (0.9, 0.999)
    max_norm: float = 1.0  # of the gradient
    is_mixed: bool = True  # in bfloat16, where the hardware has it


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16. Where it does not, that would be slower than float32."""
    return torch.cuda.is_bf16_supported(False) if torch_device() == "cuda" else torch.cpu._is_avx512_bf16_supported()


def batches(examples: Sequence[T], length: Callable[[T], int], schedule: Schedule) -> list[list[T]]:
    """Every step's examples. Those of a step are alike in length, so little of it is padding."""
    chance, size, steps = random.Random(schedule.seed), schedule.batch_size, []
    for _ in range(schedule.epochs):
        shuffled = chance.sample(list(examples), len(examples))
        pools = (sorted(pool, key=length) for pool in in_batches(shuffled, 20 * size))
        epoch = [batch for pool in pools for batch in in_batches(pool, size)]
        steps += chance.sample(epoch, len(epoch))
    return steps


def fit(
    name: str,
    model: torch.nn.Module,
    steps: Sequence[T],
    loss: Callable[[T], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
    minutes: float | None = None,
    look: Callable[[], None] | None = None,
) -> int:
    """Train from the checkpoint file, if there is one. Returns the steps done: all, unless `minutes` ran out.

    `look` is called after each tenth of the updates. Several processes share each update's steps, by Accelerate.
    """
    processes = PartialState(cpu=torch_device() == "cpu")  # this also picks the process's own GPU
    model.to(torch_device()).train(schedule.has_dropout)
    is_mixed = schedule.is_mixed and has_bfloat16()
    tables = {
        layer.weight for layer in model.modules() if isinstance(layer, torch.nn.Embedding)
    }  # an output may be tied
    for layer in model.modules() if is_mixed else ():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad and layer.weight not in tables:
            layer.bfloat16()  # autocast would convert a frozen layer anew at every step
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, schedule.betas, fused=True)
    first, updates = (
        _resume(checkpoint, weights, optimizer) if checkpoint.exists() else 0,
        -(-len(steps) // schedule.accumulation),
    )
    if first:
        log.info("%s: resuming at step %d of %d", name, first, updates)
    started = saved = time.monotonic()
    with progress(name, updates, first, is_shown=processes.is_main_process) as advance:
        for update in range(first, updates):
            own = range(update * schedule.accumulation, min((update + 1) * schedule.accumulation, len(steps)))
            for step in own[processes.process_index :: processes.num_processes]:
                torch.manual_seed(schedule.seed + step)  # a step's dropout and noise do not depend on where it runs
                with torch.autocast(torch_device(), torch.bfloat16, enabled=is_mixed):
                    value = loss(steps[step]) / len(own)
                value.backward()
            for weight in weights if processes.num_processes > 1 else ():
                weight.grad = reduce(torch.zeros_like(weight) if weight.grad is None else weight.grad, "sum")
            rate = min((update + 1) / updates / WARM_UP, (1 - update / updates) / (1 - WARM_UP), 1)
            optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 if schedule.is_steady else rate)
            torch.nn.utils.clip_grad_norm_(weights, schedule.max_norm)
            optimizer.step()
            optimizer.zero_grad()
            advance(1)
            now, is_last = time.monotonic(), update + 1 == updates
            is_out_of_time = minutes is not None and now - started >= 60 * minutes
            if minutes is not None:
                (is_out_of_time,) = broadcast_object_list([is_out_of_time])  # all stop after the same update
            if processes.is_main_process:
                if is_out_of_time or is_last or now - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    _save(checkpoint, update + 1, weights, optimizer)
                    saved = time.monotonic()
                if look and 10 * (update + 1) // updates > 10 * update // updates:
                    look()
            if is_out_of_time:
                return own.stop
    return len(steps)


def save_adapter(model: Any, base: str, folder: Path) -> None:
    """Write a PEFT model's adapter, in float16."""
    model.peft_config["default"].base_model_name_or_path = base  # not the folder that it was loaded from
    model.half().save_pretrained(str(folder), save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card


def _save(checkpoint: Path, step: int, weights: list[torch.nn.Parameter], optimizer: torch.optim.Optimizer) -> None:
    tensors = {"step": torch.tensor(step)}
    for index, weight in enumerate(weights):
        state = {"weight": weight.detach(), **optimizer.state[weight]}
        tensors |= {f"{index}.{name}": tensor.contiguous() for name, tensor in state.items()}
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, checkpoint.with_suffix(".partial"))
    checkpoint.with_suffix(".partial").replace(checkpoint)


def _resume(checkpoint: Path, weights: list[torch.nn.Parameter], optimizer: torch.optim.Optimizer) -> int:
    tensors = load_file(checkpoint)
    step = int(tensors.pop("step"))
    states: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        index, name = key.split(".")
        states.setdefault(int(index), {})[name] = tensor
    for number, weight in enumerate(weights):
        weight.data.copy_(states[number].pop("weight"))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return step
