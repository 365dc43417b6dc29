"""Tokens as almost-one-hot logits, and their noise (sections 3.1 and 3.2). Time is t/T, from 0 (clean) to 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.special import log_ndtr, ndtri

from p3core.inference.pretrained import torch_device

K = 5.0
OFFSET = 1e-4  # of the cosine schedule
RIVALS = 16  # competing tokens per position whose noise the sparse form samples
# The true token is still the likeliest in 96% of cases at time 0.2, and 23% at 0.33. Tokens get decided around there.
_SHARES, _FOCUSED_TIMES = (0.0, 0.04, 0.94, 1.0), (0.0, 0.18, 0.38, 1.0)


class Sparse(NamedTuple):
    """The likeliest tokens of each position: [batch, positions, candidates]. The weights sum to at most 1."""

    ids: Tensor
    weights: Tensor


class Noise:
    """One random stream per summary, so that its noise is the same in any batch, with or without guidance."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._streams = [torch.Generator(torch_device()).manual_seed(seed % 2**63) for seed in seeds]

    def uniform(self, *shape: int) -> Tensor:
        """Above 0 and below 1: [batch, *shape]."""
        found = torch.empty(len(self._streams), *shape, device=torch_device())
        for row, stream in zip(found, self._streams, strict=True):
            row.uniform_(generator=stream)
        return found.clamp_(2**-24, 1 - 2**-24)


def alpha_bar(time: Tensor) -> Tensor:
    def f(at: Tensor) -> Tensor:
        return ((at + OFFSET) / (1 + OFFSET) * math.pi / 2).cos().square()

    return (f(time) / f(torch.zeros_like(time))).clamp(0, 1)


def noised(tokens: Tensor, time: Tensor, uniform: Tensor) -> Tensor:
    """Forward diffusion: S_t = sqrt(alpha_bar) S_0 + sqrt(1 - alpha_bar) epsilon, with S_0 = +K at the token, else -K.

    `tokens` is [batch, positions], `time` [batch] and `uniform` [batch, positions, vocabulary].
    """
    kept = alpha_bar(time)[:, None, None]
    signal = K * kept.sqrt()
    logits = ndtri(uniform).mul_(K * (1 - kept).sqrt()).sub_(signal)
    return logits.scatter_add_(2, tokens[..., None], (2 * signal).expand(*tokens.shape, 1))


def posterior(tokens: Tensor, time: Tensor, uniform: Tensor, vocabulary: int) -> Sparse:
    """The posterior over the clean token given S_t, sampling only that token's noise and the largest of the others'.

    The clean token leads by d standard deviations of the noise, so Bayes' rule gives sm(d S_t). `uniform` is [batch,
    positions, 2 rivals + 1].
    """
    kept, rivals = alpha_bar(time)[:, None, None], uniform.shape[2] // 2
    lead = (2 * (kept / (1 - kept)).sqrt()).clamp(max=20)
    own, gaps, names = uniform.split([1, rivals, rivals], dim=2)
    # The largest of n uniform draws is u^(1/n), and the others are uniform below it.
    below = (gaps.log() / (vocabulary - 1 - torch.arange(rivals, device=tokens.device))).cumsum(dim=2)
    largest = -ndtri(-below.expm1())
    least, n_others = largest[..., -1:], max(vocabulary - 1 - rivals, 1e-9)
    others = math.log(n_others) + lead.square() / 2 + log_ndtr(least - lead) - log_ndtr(least)  # their expected sum
    weights = torch.cat([lead * (lead + ndtri(own)), lead * largest, others], dim=2).softmax(dim=2)
    ids = (tokens[..., None] + 1 + (names * (vocabulary - 1)).long()) % vocabulary
    return Sparse(torch.cat([tokens[..., None], ids], dim=2), weights[..., :-1])


def draw_top_p(logits: Tensor, top_p: float, uniform: Tensor) -> Tensor:
    """Nucleus sampling for the logits projection. Returns the index of the sampled candidate at each position."""
    probabilities, places = logits.softmax(dim=-1).sort(dim=-1, descending=True)
    totals = (probabilities * (probabilities.cumsum(dim=-1) - probabilities < top_p)).cumsum(dim=-1)
    rank = (totals < uniform[..., None] * totals[..., -1:]).sum(dim=-1, keepdim=True)
    return places.gather(-1, rank)


def focused(share: ArrayLike) -> NDArray[np.float64]:
    """Map uniform values in [0, 1] to times, nine tenths of which lie in the range where tokens get decided."""
    return np.interp(np.asarray(share, float), _SHARES, _FOCUSED_TIMES)


def times(start: float, steps: int, is_focused: bool) -> list[float]:
    """The time of each step, from `start` down."""
    shares = np.arange(steps, 0, -1) / steps
    return (focused(shares * np.interp(start, _FOCUSED_TIMES, _SHARES)) if is_focused else start * shares).tolist()
