"""Perspective-guided decoding (section 3.2). One sampler spans the paper's settings and the fast ones."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from p3core.diffusion import simplex
from p3core.diffusion.denoiser import Denoiser, Estimate, Source
from p3core.diffusion.settings import Sampling
from p3core.diffusion.shortlist import Shortlist
from p3core.diffusion.simplex import Noise
from p3core.inference.int8 import has_int8, quantize
from p3core.inference.pretrained import torch_device
from p3core.stance.model import StanceModel
from p3core.stance.soft import SoftStance, soften
from p3core.training.loop import has_bfloat16


class Task(NamedTuple):
    """What stays the same through a batch's steps."""

    source: Source
    estimate: Callable[[Tensor], Estimate]  # of the denoiser's output
    stances: Tensor
    noise: Noise


class Sampler:
    def __init__(self, denoiser: Denoiser, settings: Sampling, guide: StanceModel | None = None) -> None:
        """With `settings.int8`, `denoiser` is quantised in place, so do not use it for anything else afterwards."""
        self.denoiser, self.settings, is_int8 = denoiser, settings, bool(settings.int8) and has_int8()
        self._is_mixed, size = has_bfloat16() and not is_int8, settings.shortlist or denoiser.vocabulary
        is_cut = denoiser.recipe.is_sparse and size < denoiser.vocabulary
        self._shortlist = Shortlist(denoiser.model.lm_head.decoder, size) if is_cut else None
        self.guide = guide and soften(guide, denoiser.tokenizer, denoiser.recipe.target_tokens * 3 // 4, is_int8)
        for part in filter(None, (denoiser.model, self._shortlist)) if is_int8 else ():
            quantize(part)

    def precision(self) -> torch.autocast:
        return torch.autocast(torch_device(), torch.bfloat16, enabled=self._is_mixed)

    @torch.no_grad()
    def sample(self, sources: Tensor, stances: Tensor, noise: Noise, drafts: Tensor | None = None) -> Tensor:
        """Tokens [batch, target positions], from noise or from `drafts` that are noised part of the way."""
        recipe, patience = self.denoiser.recipe, self.settings.patience
        times = simplex.times(
            1 if drafts is None else self.settings.draft_noise, self.settings.steps or 1, recipe.is_focused
        )
        tokens = sources.new_zeros(len(sources), recipe.target_tokens) if drafts is None else drafts
        estimate, steady, result = None, sources.new_zeros(len(sources)), tokens
        with self.precision():
            task = self.prepare(sources, tokens, stances, noise)
            for time in times:
                drawn, estimate = self.step(task, tokens, estimate, time)
                goes_on = steady < (patience or len(times))
                steady = torch.where(goes_on, (steady + 1) * (drawn == tokens).all(dim=1), steady)
                tokens, result = drawn, torch.where(goes_on[:, None], drawn, result)
                if patience and bool((steady >= patience).all()):  # the only synchronisation with the GPU
                    break
        return result

    def prepare(self, sources: Tensor, tokens: Tensor, stances: Tensor, noise: Noise) -> Task:
        candidates, source = self.settings.candidates or 0, self.denoiser.encode(sources)
        if self._shortlist is None:
            return Task(source, partial(self.denoiser.estimate, candidates=candidates), stances, noise)
        return Task(
            source, self._shortlist.with_tokens(torch.cat([sources, tokens], dim=1), candidates), stances, noise
        )

    def step(self, task: Task, tokens: Tensor, earlier: Estimate | None, time: float) -> tuple[Tensor, Estimate]:
        """One denoising step: from the previous tokens and unguided estimate to the next ones."""
        at = torch.full((len(tokens),), time, device=tokens.device)
        noisy = self.denoiser.noised(tokens, at, task.noise)  # S_t
        _, logits, ids = estimate = task.estimate(self.denoiser(task.source, noisy, earlier, at))  # S_sc
        if self.guide and self.settings.weight:
            slope = gradient(self.guide, ids, logits, task.stances, bool(self.settings.by_probabilities))
            logits = logits + self.settings.weight * slope  # S_ctr
        place = simplex.draw_top_p(logits, self.settings.top_p or 1, task.noise.uniform(tokens.shape[1]))
        return ids.gather(2, place)[..., 0], estimate  # S_proj is +K at these tokens


def gradient(guide: SoftStance, ids: Tensor, logits: Tensor, stances: Tensor, by_probabilities: bool = False) -> Tensor:
    """The gradient of log f_phi(y | sm(logits)), where y is each row's stance. The paper takes it for the logits.

    Taken for the probabilities, it is what each token would add to log f_phi, so adding it to the logits applies Bayes'
    rule to first order. That can also raise an unlikely but informative token, whose logit has almost no gradient.
    """
    with torch.enable_grad():
        logits = logits.detach().requires_grad_()
        read = guide(ids, probabilities := logits.softmax(dim=-1)).gather(1, stances[:, None]).sum()
        return torch.autograd.grad(read, probabilities if by_probabilities else logits)[0]
