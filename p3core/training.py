"""The one training loop for neural models: device, precision, checkpoints, exact resume and progress."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from safetensors.torch import load_file, save_file

from p3core.pretrained import torch_device
from p3core.progress import progress

log = logging.getLogger(__name__)
T = TypeVar("T")

SECONDS_BETWEEN_CHECKPOINTS = 30
WARM_UP = 0.1  # of the steps


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    has_dropout: bool = False  # it costs a CPU a seventh of its time, and a pass or two do not overfit


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16. Where it does not, that would be slower than float32."""
    return torch.cuda.is_bf16_supported(False) if torch_device() == "cuda" else torch.cpu._is_avx512_bf16_supported()


def batches(examples: Sequence[T], length: Callable[[T], int], schedule: Schedule) -> list[list[T]]:
    """Every step's examples. Those of a step are alike in length, so little of it is padding."""
    chance, size, steps = random.Random(schedule.seed), schedule.batch_size, []
    for _ in range(schedule.epochs):
        shuffled = chance.sample(list(examples), len(examples))
        epoch = []
        for start in range(0, len(shuffled), 20 * size):
            pool = sorted(shuffled[start : start + 20 * size], key=length)
            epoch += [pool[index : index + size] for index in range(0, len(pool), size)]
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
) -> int:
    """Train from the checkpoint file, if there is one. Returns the steps done: all, unless `minutes` ran out."""
    model.to(torch_device()).train(schedule.has_dropout)
    is_mixed = has_bfloat16()
    for layer in model.modules():
        if is_mixed and isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.bfloat16()  # autocast would convert a frozen layer anew at every step
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, fused=True)
    first = _resume(checkpoint, weights, optimizer) if checkpoint.exists() else 0
    if first:
        log.info("%s: resuming at step %d of %d", name, first, len(steps))
    started = saved = time.monotonic()
    with progress(name, len(steps), first) as advance:
        for step in range(first, len(steps)):
            torch.manual_seed(schedule.seed + step)  # a step's dropout does not depend on where training resumed
            share = (step + 1) / len(steps)
            rate = min(share / WARM_UP, (1 - step / len(steps)) / (1 - WARM_UP), 1)
            optimizer.param_groups[0]["lr"] = schedule.learning_rate * rate
            with torch.autocast(torch_device(), torch.bfloat16, enabled=is_mixed):
                value = loss(steps[step])
            value.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            advance(1)
            now = time.monotonic()
            is_out_of_time = minutes is not None and now - started >= 60 * minutes and share < 1
            if is_out_of_time or share == 1 or now - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                _save(checkpoint, step + 1, weights, optimizer)
                saved = now
            if is_out_of_time:
                return step + 1
    return len(steps)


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
