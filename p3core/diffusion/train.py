"""Diffusion fine-tuning (section 3.1). With several GPUs, each process runs `python -m p3core.diffusion.train JOB`."""

import logging
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from p3core.corpus.prose import sentences
from p3core.diffusion import simplex
from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.sampler import Sampler
from p3core.diffusion.settings import SAMPLING, DiffusionRecipe
from p3core.diffusion.simplex import Noise
from p3core.errors import ModelError
from p3core.inference.pretrained import on_device
from p3core.training.loop import Schedule, batches, fit

log = logging.getLogger(__name__)

T = 5000  # noise levels
SELF_CONDITIONED = 0.5  # of the steps
LOOKED_AT = 8  # validation examples


class Example(NamedTuple):
    article: str
    summary: str


class Step(NamedTuple):
    examples: list[Example]
    times: list[float]
    seeds: Sequence[int]  # of their noise
    is_conditioned: bool = False


class Job(NamedTuple):
    recipe: DiffusionRecipe
    examples: list[Example]
    held_out: list[Example]
    folder: str  # for the model
    state: str  # the checkpoint file from which a later call resumes
    minutes: float | None = None


def source_text(article: str, recipe: DiffusionRecipe) -> str:
    """The start of the article's prose, with at most as many words as the source has tokens."""
    return " ".join(" ".join(sentences(article)).split(" ")[: recipe.source_tokens])


def train_denoiser(job: Job, processes: int | None = None) -> float:
    """Write the model, and return the share of the steps done. By default each GPU gets a process."""
    processes = processes or max(torch.cuda.device_count(), 1)
    if processes == 1:
        return _train(job)
    (file := Path(job.folder) / "job.json").write_bytes(msgspec.json.encode(job))
    launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={processes}", "--rdzv-backend=c10d"]
    local = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    if subprocess.run([sys.executable, *launcher, *local, "-m", "p3core.diffusion.train", file]).returncode:
        raise ModelError(
            "a training process failed, with the error above. Run the same command to resume from the checkpoint"
        )
    done = float(file.read_text())
    file.unlink()
    return done


def losses(denoiser: Denoiser, step: Step) -> Tensor:
    """L(theta) of each example, as a mean over its target's positions."""
    articles, summaries = zip(*step.examples, strict=True)
    source, targets = denoiser.encode(denoiser.source_ids(articles)), denoiser.target_ids(summaries)
    at, estimate = on_device(step.times), None
    noisy = denoiser.noised(targets, at, Noise(step.seeds))
    if step.is_conditioned:
        with torch.no_grad():
            estimate = denoiser.estimate(denoiser(source, noisy, None, at))
    logits = denoiser.logits(denoiser(source, noisy, estimate, at))
    return cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view(len(at), -1).mean(dim=1)


@torch.no_grad()
def held_out_losses(denoiser: Denoiser, examples: list[Example]) -> list[float]:
    """Validation losses, computed at fixed times and with fixed noise so that models can be compared."""
    times = simplex.focused([(number % 10 + 0.5) / 10 for number in range(len(examples))]).tolist()
    return [float(losses(denoiser, Step([example], [times[n]], [n]))) for n, example in enumerate(examples)]


def _train(job: Job) -> float:
    recipe, chance = job.recipe, random.Random(0)
    denoiser, wanted = Denoiser(recipe.base, recipe), recipe.updates * recipe.accumulation
    epochs = -(-wanted * recipe.batch_size // len(job.examples))
    schedule = Schedule(epochs, recipe.batch_size, recipe.learning_rate, accumulation=recipe.accumulation)
    steps = []
    for examples in batches(job.examples, lambda example: len(example.article), schedule)[:wanted]:
        shares = [chance.randint(1, T) / T for _ in examples]
        times = simplex.focused(shares).tolist() if recipe.is_focused else shares
        seeds = [chance.getrandbits(32) for _ in examples]
        steps.append(Step(examples, times, seeds, chance.random() < SELF_CONDITIONED))

    def look() -> None:
        if shown := job.held_out[:LOOKED_AT]:
            sources = denoiser.source_ids([shown[0].article])
            sampler = Sampler(denoiser, replace(SAMPLING["small"], int8=False))
            (sample,) = denoiser.texts(sampler.sample(sources, sources[:, 0], Noise([0])))
            log.info("Validation loss %.2f. A sample: %s", sum(held_out_losses(denoiser, shown)) / len(shown), sample)

    def loss(step: Step) -> Tensor:
        return losses(denoiser, step).mean()

    done = fit("Training p3sum", denoiser, steps, loss, schedule, Path(job.state), job.minutes, look)
    if _is_main_process():
        denoiser.save(Path(job.folder))
    return done / len(steps)


def _is_main_process() -> bool:
    return not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    share_done = _train(msgspec.json.decode((job_file := Path(sys.argv[1])).read_bytes(), type=Job))
    if _is_main_process():
        job_file.write_text(str(share_done))
    torch.distributed.destroy_process_group()
