"""Tokens as almost-one-hot logits, and their noise (sections 3.1 and 3.2). Time is t/T, from 0 (clean) to 1."""

import math

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

K = 5.0
OFFSET = 1e-4  # of the cosine schedule
# A noised token is still the likeliest one 96 times in 100 at time 0.2, and under twice at 0.5. All is decided between.
_SHARES, _FOCUSED_TIMES = (0.0, 0.1, 0.85, 1.0), (0.0, 0.15, 0.45, 1.0)


def alpha_bar(time: Tensor) -> Tensor:
    def f(at: Tensor) -> Tensor:
        return ((at + OFFSET) / (1 + OFFSET) * math.pi / 2).cos().square()

    return (f(time) / f(torch.zeros_like(time))).clamp(0, 1)


def noised(tokens: Tensor, time: Tensor, normal: Tensor) -> Tensor:
    """Forward diffusion: S_t = sqrt(alpha_bar) S_0 + sqrt(1 - alpha_bar) epsilon, with S_0 = +K at the token, else -K.

    `tokens` is [batch, positions] and `time` [batch]. The noise `normal` [batch, positions, vocabulary] is used up.
    """
    kept = alpha_bar(time)[:, None, None]
    signal = K * kept.sqrt()
    logits = normal.mul_(K * (1 - kept).sqrt()).sub_(signal)
    return logits.scatter_add_(2, tokens[..., None], (2 * signal).expand(*tokens.shape, 1))


def draw_top_p(logits: Tensor, top_p: float, uniform: Tensor) -> Tensor:
    """The draw of the logits projection: for each position, the place of a candidate from its nucleus."""
    probabilities, places = logits.softmax(dim=-1).sort(dim=-1, descending=True)
    totals = (probabilities * (probabilities.cumsum(dim=-1) - probabilities < top_p)).cumsum(dim=-1)
    rank = (totals < uniform[..., None] * totals[..., -1:]).sum(dim=-1, keepdim=True)
    return places.gather(-1, rank)


def focused(share: ArrayLike) -> NDArray[np.float64]:
    """Times, for even shares from 0 to 1, of which three quarters lie where tokens are decided."""
    return np.interp(np.asarray(share, float), _SHARES, _FOCUSED_TIMES)


def times(start: float, steps: int, is_focused: bool) -> list[float]:
    """The time of each step, from `start` down."""
    shares = np.arange(steps, 0, -1) / steps
    return (focused(shares * np.interp(start, _FOCUSED_TIMES, _SHARES)) if is_focused else start * shares).tolist()
