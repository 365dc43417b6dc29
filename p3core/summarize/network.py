"""The network that finds the main sentences. The same lines read on NumPy and learn on torch, as `xp` says."""

from collections.abc import Mapping
from typing import Any

Array = Any
Weights = Mapping[str, Array]

SENTENCE_OUTPUTS = ("main", "best", "junk", "view", "opinion")  # `best` is a softmax over the article
STEP_OUTPUTS = ("clear", "next")  # whether a reader understands it after those chosen, and whether it belongs there
WORD_SCALE = 0.15  # single words are learned slowly, or it would learn its articles by heart


def shapes(
    n_cues: int, n_step_cues: int, n_meanings: int, buckets: int, width: int, rank: int
) -> dict[str, tuple[int, ...]]:
    return {
        "words": (buckets, rank),
        "nouns": (buckets, 1),
        "meanings": (n_meanings, 2 * rank),
        "own": (n_cues + 3 * rank, width),
        "own_bias": (width,),
        "context": (5 * width, width),
        "context_bias": (width,),
        "sentence": (width, len(SENTENCE_OUTPUTS)),
        "sentence_bias": (len(SENTENCE_OUTPUTS),),
        "pair": (2 * width + n_step_cues + 1, width),
        "pair_bias": (width,),
        "step": (width, len(STEP_OUTPUTS)),
        "step_bias": (len(STEP_OUTPUTS),),
    }


def read(xp: Any, weights: Weights, cues: Array, words: Array, meanings: Array, is_real: Array) -> tuple[Array, Array]:
    """Each sentence's state and outputs. The inputs are [articles, sentences, ...], and `is_real` marks no padding."""
    parts = [cues, WORD_SCALE * _bag(weights["words"], words), meanings @ weights["meanings"]]
    own = layer(weights, "own", xp.concatenate(parts, -1)).clip(0) * is_real[..., None]
    seen, sums = is_real.cumsum(1)[..., None], own.cumsum(1)
    nothing = own[:, :1] * 0
    around = [
        own,
        xp.concatenate([nothing, own[:, :-1]], 1),
        xp.concatenate([own[:, 1:], nothing], 1),
        (sums - own) / seen,  # the article so far
        sums[:, -1:] / seen[:, -1:] + nothing * is_real[..., None],  # and all of it
    ]
    states = own + layer(weights, "context", xp.concatenate(around, -1)).clip(0)
    return states, layer(weights, "sentence", states)


def follow(xp: Any, weights: Weights, states: Array, last: Array, cues: Array, nouns: Array) -> Array:
    """The outputs for sentences as the next after `last`, whose state is zeros at a summary's start."""
    parts = [states, last + states * 0, cues, _bag(weights["nouns"], nouns)]
    return layer(weights, "step", layer(weights, "pair", xp.concatenate(parts, -1)).clip(0))


def _bag(table: Array, keys: Array) -> Array:
    is_key = (keys > 0)[..., None]
    return (table[keys] * is_key).sum(-2)


def layer(weights: Weights, name: str, inputs: Array) -> Array:
    return inputs @ weights[name] + weights[f"{name}_bias"]
