"""Time guided sampling at RoBERTa-base size, with 412 + 100 positions, beside the direct transcription of the paper.

    python -m benchmarks.diffusion [--batch N]

Both get the same guide. The weights are untrained: a step's time does not depend on them. The transcription's guides
read the target alone, so it does less than the authors' code, whose guide also reads the source.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from functools import partial

import torch
from transformers import AutoTokenizer, RobertaForSequenceClassification

from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.sampler import Sampler
from p3core.diffusion.settings import PRESETS, SAMPLING
from p3core.diffusion.simplex import Noise
from p3core.inference.pretrained import checkpoint, cores, on_device, quiet_transformers, torch_device
from p3core.records import SIDES
from p3core.stance.bag import BagStance
from p3core.stance.soft import soften
from p3core.stance.transformer import TransformerStance
from p3core.training.cards import STARTERS
from tests.p3core.diffusion import transcription

PAPER, FAST = PRESETS["paper"], replace(SAMPLING["small"], patience=0)
TEXT = "word " * 500


def seconds(work, repeats=7):
    def once():
        started = time.perf_counter()
        work()
        torch.get_device_module(torch_device()).synchronize()
        return time.perf_counter() - started

    once()
    return statistics.median(once() for _ in range(repeats))


def guides(base, denoiser):
    """Each as p3 has it, and as a function of distributions over the whole vocabulary."""
    with tempfile.TemporaryDirectory() as folder:
        network = RobertaForSequenceClassification.from_pretrained(checkpoint(base), id2label=dict(enumerate(SIDES)))
        network.requires_grad_(False).save_pretrained(folder)
        AutoTokenizer.from_pretrained(checkpoint(base)).save_pretrained(folder)
        neural, linear = TransformerStance.pretrained(folder), BagStance.load(STARTERS / "guide")
    table, soft = network.to(torch_device()).get_input_embeddings().weight, soften(linear, denoiser.tokenizer, 75)
    every = on_device(torch.arange(denoiser.vocabulary)).repeat(1, PAPER.target_tokens, 1)
    return {
        "linear": (linear, lambda weights: soft(every, weights[None])[0]),
        "RoBERTa": (neural, lambda weights: network(inputs_embeds=(weights @ table)[None]).logits[0].log_softmax(0)),
    }


def direct_step(denoiser, classify):
    (source,), (tokens,) = denoiser.source_ids([TEXT]), denoiser.target_ids([TEXT])
    estimate = on_device(torch.randn(PAPER.target_tokens, denoiser.vocabulary))

    def step():
        noise = torch.randn_like(estimate), torch.rand_like(estimate[:, 0])
        transcription.step(denoiser, classify, 125, source, tokens, estimate, 0.3, 0, *noise)

    return seconds(step)


@torch.no_grad()
def fast_step_and_summary(base, guide, batch):
    denoiser = Denoiser(base, PAPER._replace(is_source_blind=True, is_sparse=True)).requires_grad_(False)
    sampler, noise = Sampler(denoiser, FAST, guide), Noise(range(batch))
    sources, tokens = denoiser.source_ids([TEXT] * batch), denoiser.target_ids([TEXT] * batch)
    with sampler.precision():
        step = partial(sampler.step, sampler.prepare(sources, tokens, sources[:, 0], noise), tokens, time=0.3)
        one = seconds(partial(step, step(None)[1]))
    return one / batch, seconds(lambda: sampler.sample(sources, sources[:, 0], noise, tokens), 3) / batch


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batch", type=int, action="append", help="summaries that p3 samples at once (default 1)")
    parser.add_argument("--base", default=PAPER.base)
    options = parser.parse_args()
    quiet_transformers()
    exact = Denoiser(options.base, PAPER).requires_grad_(False)
    print(f"On {torch_device()}, {cores()} cores. A summary takes the transcription 1,000 steps, and p3 {FAST.steps}.")
    for name, (guide, classify) in guides(options.base, exact).items():
        slow = direct_step(exact, classify)
        print(f"{name} guide, direct transcription in float32: {1000 * slow:.1f} ms a step")
        for batch in options.batch or [1]:
            step, summary = fast_step_and_summary(options.base, guide, batch)
            print(
                f"  p3, {batch} at once: {1000 * step:.2f} ms a step, {slow / step:.1f}x; "
                f"{summary:.3f} s a summary, {SAMPLING['paper'].steps * slow / summary:.0f}x"
            )
