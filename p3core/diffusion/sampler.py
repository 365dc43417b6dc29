"""Perspective-guided decoding (section 3.2). One sampler spans the paper's settings and the fast ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from p3core.diffusion import simplex
from p3core.diffusion.denoiser import Denoiser, Source
from p3core.diffusion.settings import Sampling
from p3core.pretrained import torch_device
from p3core.stance.soft import SoftStance
from p3core.training import has_bfloat16


class Noise:
    """Each summary has a stream of its own, so it is the same in any batch, guided or not."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._streams = [torch.Generator(torch_device()).manual_seed(seed % 2**63) for seed in seeds]

    def normal(self, *shape: int) -> Tensor:
        found = torch.empty(len(self._streams), *shape, device=torch_device())
        for row, stream in zip(found, self._streams, strict=True):
            row.normal_(generator=stream)
        return found

    def uniform(self, length: int) -> Tensor:
        return torch.stack([torch.rand(length, generator=each, device=torch_device()) for each in self._streams])


@dataclass
class Sampler:
    denoiser: Denoiser
    settings: Sampling
    guide: SoftStance | None = None

    @torch.no_grad()
    def sample(self, sources: Tensor, stances: Tensor, noise: Noise, drafts: Tensor | None = None) -> Tensor:
        """Tokens [batch, target positions], from noise or from `drafts` that are noised part of the way."""
        recipe, patience = self.denoiser.recipe, self.settings.patience
        times = simplex.times(
            1 if drafts is None else self.settings.draft_noise, self.settings.steps or 1, recipe.is_focused
        )
        tokens = sources.new_zeros(len(sources), recipe.target_tokens) if drafts is None else drafts
        estimate, steady, result = None, sources.new_zeros(len(sources)), tokens
        with torch.autocast(torch_device(), torch.bfloat16, enabled=has_bfloat16()):
            source = self.denoiser.encode(sources)
            for time in times:
                drawn, estimate = self.step(source, tokens, estimate, time, stances, noise)
                goes_on = steady < (patience or len(times))
                steady = torch.where(goes_on, (steady + 1) * (drawn == tokens).all(dim=1), steady)
                tokens, result = drawn, torch.where(goes_on[:, None], drawn, result)
                if patience and bool((steady >= patience).all()):  # the one wait for the device, between steps
                    break
        return result

    def step(
        self, source: Source, tokens: Tensor, estimate: Tensor | None, time: float, stances: Tensor, noise: Noise
    ) -> tuple[Tensor, Tensor]:
        """From the last projection and the last unguided estimate to the next ones."""
        denoiser, (batch, positions) = self.denoiser, tokens.shape
        at = torch.full((batch,), time, device=tokens.device)
        noisy = simplex.noised(tokens, at, noise.normal(positions, denoiser.vocabulary))  # S_t
        estimate = denoiser(source, denoiser.conditioned(noisy, estimate), at)  # S_sc
        logits, ids = estimate.topk(min(self.settings.candidates or denoiser.vocabulary, denoiser.vocabulary))
        if self.guide and self.settings.weight:
            logits = logits + self.settings.weight * gradient(self.guide, ids, logits, stances)  # S_ctr
        place = simplex.draw_top_p(logits, self.settings.top_p, noise.uniform(positions))
        return ids.gather(2, place)[..., 0], estimate  # S_proj is +K at these tokens


def gradient(guide: SoftStance, ids: Tensor, logits: Tensor, stances: Tensor) -> Tensor:
    """Of log f_phi(y | sm(logits)), with y each row's own stance."""
    with torch.enable_grad():
        logits = logits.detach().requires_grad_()
        return torch.autograd.grad(guide(ids, logits.softmax(dim=-1)).gather(1, stances[:, None]).sum(), logits)[0]
