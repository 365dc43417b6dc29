"""Time one guided step at RoBERTa-base size, with 412 + 100 positions, beside the direct transcription of the paper.

    python -m benchmarks.diffusion

The weights are the base's, untrained: a step's time does not depend on them. The transcription's guide is a RoBERTa-
base classifier that reads the target alone, so it does less than the authors' code, whose guide also reads the source.
"""

import statistics
import tempfile
import time

import torch
from transformers import AutoTokenizer, RobertaForSequenceClassification

from p3core.cards import STARTERS
from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.sampler import Noise, Sampler
from p3core.diffusion.settings import PRESETS, SAMPLING
from p3core.pretrained import checkpoint, quiet_transformers
from p3core.records import SIDES
from p3core.stance.bag import BagStance
from p3core.stance.soft import soften
from p3core.stance.transformer import TransformerStance
from p3core.training import has_bfloat16
from tests.p3core.diffusion import transcription


def seconds(work):
    def once():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(3))


if __name__ == "__main__":
    quiet_transformers()
    paper, small = PRESETS["paper"], SAMPLING["small"]
    denoiser = Denoiser(paper.base, paper).requires_grad_(False)
    with tempfile.TemporaryDirectory() as folder:
        base = checkpoint(paper.base)
        network = RobertaForSequenceClassification.from_pretrained(base, id2label=dict(enumerate(SIDES)))
        network.requires_grad_(False).save_pretrained(folder)
        AutoTokenizer.from_pretrained(base).save_pretrained(folder)
        guides = {"RoBERTa": TransformerStance.pretrained(folder), "linear": BagStance.load(STARTERS / "guide")}
    sources, tokens = denoiser.source_ids(["word " * 500]), denoiser.target_ids(["word " * 500])
    estimate, stances = torch.randn(1, paper.target_tokens, denoiser.vocabulary), torch.tensor([0])

    def classify(weights):
        return network(inputs_embeds=(weights @ network.get_input_embeddings().weight)[None]).logits[0].log_softmax(0)

    def direct():
        noise = torch.randn_like(estimate[0]), torch.rand(paper.target_tokens)
        transcription.step(denoiser, classify, 125, sources[0], tokens[0], estimate[0], 0.3, 0, *noise)

    print(f"{'direct transcription, float32':36} {(slow := seconds(direct)):6.2f} s a step")
    denoiser.recipe = paper._replace(is_source_blind=True)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
        encoding, source = seconds(lambda: denoiser.encode(sources)), denoiser.encode(sources)
        for name, guide in guides.items():
            sampler = Sampler(denoiser, small, soften(guide, denoiser.tokenizer, 70))
            step = seconds(lambda: sampler.step(source, tokens, estimate, 0.3, stances, Noise([0])))  # noqa: B023
            whole = SAMPLING["paper"].steps * slow / (encoding + small.steps * step)
            print(f"{f'fast, {name} guide':36} {step:6.2f} s a step, {slow / step:.1f}x; a summary {whole:.0f}x")
