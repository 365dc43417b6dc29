"""A vector and a rarity for each common word. An encoder read each word once, so that none runs on an article."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Floats = NDArray[np.float32]

FILE = "lexicon.safetensors"
DIMENSIONS = 96
MIN_USES = 4  # texts that have a word, for it to be listed
TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_STEPS = 127  # vectors are stored as 8-bit integers


class Lexicon:
    """Rows run from the commonest word to the rarest. The first stands for every word that is not listed."""

    def __init__(self, folder: Path) -> None:
        stored = load_file(folder / FILE)
        self._rows = {word: row for row, word in enumerate(stored["words"].tobytes().decode().split(" "))}
        self.vectors = unit(stored["vectors"].astype(np.float32))
        self.rarities: Floats = stored["rarities"].astype(np.float32)  # from 0 to 1

    def rows(self, words: Sequence[str]) -> NDArray[np.int64]:
        return np.array([self._rows.get(word, 0) for word in words], np.int64)


def build(texts: Sequence[str], embed: Callable[[list[str]], NDArray[np.floating]], folder: Path) -> None:
    uses = Counter(word for text in texts for word in sorted(set(TOKEN.findall(text.lower()))))
    words = [word for word, count in uses.most_common() if count >= MIN_USES]
    vectors = embed(words)
    vectors = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    stored = {
        "words": np.frombuffer(" ".join(["", *words]).encode(), np.uint8),
        "vectors": np.round(_STEPS * unit(np.vstack([np.zeros(DIMENSIONS), vectors @ axes]))).astype(np.int8),
        "rarities": (1 - np.log([1, *(uses[word] for word in words)]) / np.log(len(texts))).astype(np.float16),
    }
    save_file(stored, folder / FILE)


def unit(rows: NDArray[np.floating]) -> Floats:
    return (rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-6)).astype(np.float32)
