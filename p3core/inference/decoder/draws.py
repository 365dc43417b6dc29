"""Several different answers to one prompt, by stochastic beam search (Kool et al. 2019)."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from p3core.inference.decoder.tree import Floats, Tree

_CHOICES, _LEAST_LOG_ODDS = 12, -5.0  # a token is drawn from the likeliest so many, none much worse than the best


class Draw(NamedTuple):
    key: float  # its likelihood with Gumbel noise. The highest keys are a sample without replacement
    likelihood: float  # a logarithm. At temperature 0 it is the model's own
    tokens: list[int]
    node: int  # of the last token that has been read
    is_whole: bool = False


def draws(
    tree: Tree,
    prompt: int,
    n: int,
    max_tokens: int,
    ends: Collection[int],
    temperature: float,
) -> list[Draw]:
    """Up to `n` answers after the node `prompt`, without their end token. One that reaches `max_tokens` ends there.

    The first has the likeliest token at every step. At temperature 0 they are instead the likeliest answers that a
    plain beam search finds. The same prompt always gets the same answers.
    """
    chance, beam = np.random.default_rng(0), [Draw(0, 0, [], prompt)]
    while any(not draw.is_whole for draw in beam):
        options = [draw for draw in beam if draw.is_whole]
        for draw in (draw for draw in beam if not draw.is_whole):
            for key, likelihood, token in _next(draw, tree.following(draw.node), temperature, chance):
                tokens = draw.tokens if token in ends else [*draw.tokens, token]
                options.append(Draw(key, likelihood, tokens, draw.node, token in ends or len(tokens) == max_tokens))
        beam = sorted(options, reverse=True)[:n]
        nodes = iter(tree.add([(draw.node, draw.tokens[-1:]) for draw in beam if not draw.is_whole]))
        beam = [draw if draw.is_whole else draw._replace(node=next(nodes)) for draw in beam]
    return beam


def _next(
    draw: Draw, following: Floats, temperature: float, chance: np.random.Generator
) -> Iterator[tuple[float, float, int]]:
    """The key, likelihood and token of each way to go on. The best of the keys is the draw's own."""
    likely = np.flatnonzero(following >= following.max() + _LEAST_LOG_ODDS)
    tokens = likely[np.argsort(-following[likely])[:_CHOICES]]
    if not temperature:
        exact = (draw.likelihood + following[tokens].astype(float)).tolist()
        return zip(exact, exact, tokens.tolist(), strict=True)
    tempered = following[tokens].astype(float) / temperature
    likelihoods = draw.likelihood + tempered - np.logaddexp.reduce(tempered)
    noisy = likelihoods + chance.gumbel(size=len(tokens))
    if draw.key == 0:  # the first answer
        noisy[[0, noisy.argmax()]] = noisy[[noisy.argmax(), 0]]
    with np.errstate(divide="ignore"):
        keys = -np.logaddexp(-draw.key, np.log1p(-np.exp(noisy - noisy.max())) - noisy)
    return zip(keys.tolist(), likelihoods.tolist(), tokens.tolist(), strict=True)
