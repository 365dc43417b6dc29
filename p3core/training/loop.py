"""The one training loop for neural models: checkpoints, exact resume and progress, on top of Accelerate."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import AutocastKwargs, DistributedDataParallelKwargs, broadcast_object_list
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

    `look` is called after each tenth of the updates. Several processes share each update's steps.
    """
    is_mixed = schedule.is_mixed and has_bfloat16()
    accelerator = _accelerator(is_mixed)
    turns = -(-schedule.accumulation // accelerator.num_processes)  # the steps of an update that each process takes
    accelerator.gradient_accumulation_steps, slots = turns, turns * accelerator.num_processes
    model.to(accelerator.device).train(schedule.has_dropout)
    if is_mixed:
        _freeze_in_bfloat16(model)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, schedule.betas, fused=True)
    first = _resume(checkpoint, weights, optimizer) if checkpoint.exists() else 0
    updates = -(-len(steps) // schedule.accumulation)
    if first:
        log.info("%s: resuming at step %d of %d", name, first, updates)
    objective = accelerator.prepare(_Objective(model, lambda step: loss(steps[step]), schedule.seed))
    started = saved = time.monotonic()
    with progress(name, updates, first, is_shown=accelerator.is_main_process) as advance:
        for update in range(first, updates):
            own = range(update * schedule.accumulation, min((update + 1) * schedule.accumulation, len(steps)))
            for slot in range(accelerator.process_index, slots, accelerator.num_processes):
                # Every process must take all its turns. Where an update has too few steps, one is repeated unweighted.
                share = slots / len(own) if slot < len(own) else 0.0
                with accelerator.accumulate(objective):
                    accelerator.backward(share * objective(own[slot % len(own)]))
            rate = min((update + 1) / updates / WARM_UP, (1 - update / updates) / (1 - WARM_UP), 1)
            optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 if schedule.is_steady else rate)
            accelerator.clip_grad_norm_(weights, schedule.max_norm)
            optimizer.step()
            optimizer.zero_grad()
            advance(1)
            now, is_last = time.monotonic(), update + 1 == updates
            is_out_of_time = minutes is not None and now - started >= 60 * minutes
            if minutes is not None:
                (is_out_of_time,) = broadcast_object_list([is_out_of_time])  # all stop after the same update
            if accelerator.is_main_process:
                if is_out_of_time or is_last or now - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    _save(checkpoint, update + 1, weights, optimizer)
                    saved = time.monotonic()
                if look and 10 * (update + 1) // updates > 10 * update // updates:
                    look()
            if is_out_of_time:
                return own.stop
    return len(steps)


class _Objective(torch.nn.Module):
    """The loss of a step as a module's forward pass, which is where Accelerate sets precision and joins processes."""

    def __init__(self, model: torch.nn.Module, loss: Callable[[int], torch.Tensor], seed: int) -> None:
        super().__init__()
        self.model, self._loss, self._seed = model, loss, seed

    def forward(self, step: int) -> torch.Tensor:
        torch.manual_seed(self._seed + step)  # so a step's dropout and noise do not depend on where it runs
        return self._loss(step)


def _accelerator(is_mixed: bool) -> Accelerator:
    """Accelerate fixes the precision once for a process, so it is always bfloat16 and a training turns it on or off."""
    handlers = [AutocastKwargs(enabled=is_mixed), DistributedDataParallelKwargs(find_unused_parameters=True)]
    return Accelerator(mixed_precision="bf16", cpu=torch_device() == "cpu", kwargs_handlers=handlers)


def _freeze_in_bfloat16(model: torch.nn.Module) -> None:
    """Autocast would convert a frozen layer again at every step.

    One that is tied to an embedding table is left, and so is an adapter's, which would be saved with fewer digits.
    """
    kept = {layer.weight for layer in model.modules() if isinstance(layer, torch.nn.Embedding)}
    kept.update(weight for name, weight in model.named_parameters() if "lora_" in name)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad and layer.weight not in kept:
            layer.bfloat16()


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
