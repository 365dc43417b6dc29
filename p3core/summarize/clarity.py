"""Whether a reader understands a sentence after those before it in a summary.

A small convolutional network reads the sentence word by word, and knows which words the reader has met. It learned
from summaries in which the words that point at nothing were marked. The same lines run on NumPy and on torch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.summarize.cues import Article
from p3core.summarize.encoder import WordEncoder
from p3core.summarize.lexicon import TOKEN, Floats
from p3core.summarize.network import Array, Weights, layer
from p3core.summarize.wording import stem
from p3core.text import facts

FAULTS = ("dangles", "is_furniture", "is_stray")  # of a sentence
MAX_TOKENS = 80
COMMON_WORDS = 1200  # that have a taught vector, besides the lexicon's
_NEAR, _FAR = (-2, -1, 0, 1, 2, 3), (-3, 0, 3)  # the neighbours that each of the two layers reads


class Words(NamedTuple):
    """The network's input for one sentence."""

    rows: NDArray[np.int64]  # [tokens], in the lexicon
    cues: Floats  # [tokens, cues]
    states: NDArray[np.float16]  # [tokens, dimensions] by the encoder, or with no dimensions
    setting: Floats  # [cues] of the sentence as a whole


class _Line(NamedTuple):
    stems: list[str]
    rows: NDArray[np.int64]
    vectors: Floats
    cues: Floats  # those that do not depend on the summary
    is_used_before: NDArray[np.bool_]  # in the article
    states: NDArray[np.float16]


class Listener:
    """Makes the network's input from one article's sentences, edited or not."""

    def __init__(self, article: Article, encoder: WordEncoder | None) -> None:
        self._article, self._encoder, self._lines = article, encoder, dict[tuple[int, str], _Line]()

    def words(self, told: Sequence[tuple[int, str]], among: Sequence[tuple[int, str]]) -> list[Words]:
        """For each of `among`, as the next after those `told`. Both hold a sentence's place and its text."""
        chosen, heard = [index for index, _ in told], [self._line(*each) for each in told]
        known, last = {key for line in heard for key in line.stems}, set(heard[-1].stems if heard else ())
        vectors = np.vstack([0 * self._article.meanings[:1], *(line.vectors for line in heard)])
        steps, found = self._article.step(chosen, [index for index, _ in among]).cues, []
        for (index, sentence), step in zip(among, steps, strict=True):
            line = self._line(index, sentence)
            is_known, is_fresh = (np.array([key in keys for key in line.stems]) for keys in (known, last))
            met = [is_known, is_fresh, line.is_used_before & ~is_known, (line.vectors @ vectors.T).max(axis=1)]
            left_out = len(set(range(index)).difference(chosen))
            own = [not left_out, np.log1p(left_out) / 2, index - 2 in chosen, sentence != self._article.parts[index]]
            setting = np.hstack([self._article.sentences.cues[index], step, own], dtype=np.float32)
            found.append(Words(line.rows, np.column_stack([line.cues, *met]).astype(np.float32), line.states, setting))
        return found

    def _line(self, index: int, sentence: str) -> _Line:
        if (index, sentence) in self._lines:
            return self._lines[index, sentence]
        article, tokens = self._article, list(TOKEN.finditer(sentence))[:MAX_TOKENS]
        words = [token[0].lower() for token in tokens]
        keys, rows, places = list(map(stem, words)), article.lexicon.rows(words), np.arange(len(words))
        rarities, spans = article.lexicon.rarities[rows], facts.quoted_spans(sentence)
        vectors = article.lexicon.vectors[rows] * (rarities * 8).clip(0, 1)[:, None]
        is_capital = np.array([token[0][0].isupper() for token in tokens])
        is_used_before = np.array([article.first_use.get(key, index) < index for key in keys]) & (rarities > 0.05)
        cues = [
            *(places == 0, np.log1p(places) / 2, rarities, rows == 0, is_capital, is_used_before),
            np.log1p((is_capital & (places > 0)).cumsum()),
            [token[0][1:].isupper() for token in tokens],
            [word[0].isdigit() for word in words],
            [any(start <= token.start() < end for start, end in spans) for token in tokens],
            [keys.index(key) < place for place, key in enumerate(keys)],
            np.array([bool(index) and key in article.wordings[index - 1].stems for key in keys]) * rarities * 3,
            np.log1p([article.uses[key] for key in keys]) * rarities,
        ]
        starts = [token.start() for token in tokens]
        states = self._encoder.read(sentence, starts) if self._encoder else np.zeros((len(rows), 0))
        line = _Line(keys, rows, vectors, np.array(cues, np.float32).T, is_used_before, states.astype(np.float16))
        return self._lines.setdefault((index, sentence), line)


def file_name(has_encoder: bool) -> str:
    return "clarity-encoded.safetensors" if has_encoder else "clarity.safetensors"


def shapes(example: Words, dimensions: int, width: int, rank: int) -> dict[str, tuple[int, ...]]:
    sizes: dict[str, tuple[int, ...]] = {
        "near": (len(_NEAR) * (rank + example.cues.shape[1]), width),
        "setting": (len(example.setting), width),
        "far": ((len(_FAR) + 1) * width, width),
        "word": (width, 1),
        "whole": (2 * width, width),
        "sentence": (width, len(FAULTS)),
    }
    biases = {f"{name}_bias": shape[1:] for name, shape in sizes.items()}
    inputs = {"words": (COMMON_WORDS, rank), "vectors": (dimensions, rank), "states": (example.states.shape[1], width)}
    return {**inputs, **sizes, **biases}


def padded(sentences: Sequence[Words]) -> tuple[NDArray[np.int64], Floats, Floats, Floats, Floats]:
    """The inputs of `read`, from `rows` on."""
    lengths = np.array([len(each.rows) for each in sentences])
    is_real = np.arange(lengths.max()) < lengths[:, None]
    rows, cues = np.zeros(is_real.shape, np.int64), np.zeros((*is_real.shape, sentences[0].cues.shape[1]), np.float32)
    rows[is_real], cues[is_real] = np.hstack([s.rows for s in sentences]), np.vstack([s.cues for s in sentences])
    states = np.zeros((*is_real.shape, sentences[0].states.shape[1]), np.float32)
    states[is_real] = np.vstack([each.states for each in sentences])
    return rows, cues, states, np.array([each.setting for each in sentences]), is_real.astype(np.float32)


def read(
    xp: Any, weights: Weights, vectors: Array, rows: Array, cues: Array, encoded: Array, setting: Array, is_real: Array
) -> tuple[Array, Array]:
    """The log-odds that each word dangles, as [sentences, tokens], and of each sentence's FAULTS."""
    mask, about = is_real[..., None], layer(weights, "setting", setting)
    words = weights["words"][rows * (rows < COMMON_WORDS)] + vectors[rows] @ weights["vectors"]
    near = layer(weights, "near", _windows(xp, xp.concatenate([words, cues], -1) * mask, _NEAR))
    near = (near + about[:, None] + encoded @ weights["states"]).clip(0) * mask
    so_far = near.cumsum(1) / mask.cumsum(1)
    states = (near + layer(weights, "far", xp.concatenate([_windows(xp, near, _FAR), so_far], -1)).clip(0)) * mask
    marks = layer(weights, "word", states)[..., 0]
    whole = layer(weights, "whole", xp.concatenate([xp.amax(states, 1), about.clip(0)], -1)).clip(0)
    faults = layer(weights, "sentence", whole)
    any_mark = xp.log((xp.exp(marks.clip(-30, 30)) * is_real).sum(1))[:, None]
    return marks, xp.concatenate([faults[:, :1] + any_mark, faults[:, 1:]], -1)


def _windows(xp: Any, states: Array, shifts: Sequence[int]) -> Array:
    """Each token's state beside those of its neighbours."""
    reach, nothing = max(map(abs, shifts)), states[:, :1] * 0
    long = xp.concatenate([*[nothing] * reach, states, *[nothing] * reach], 1)
    return xp.concatenate([long[:, reach + shift : reach + shift + states.shape[1]] for shift in shifts], -1)
