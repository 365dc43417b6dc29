"""Texts that share their beginnings, as a tree of tokens. The model reads each token once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3core.inference.pretrained import cached_form, onnx_session
from p3core.sequences import in_batches

Floats = NDArray[np.float32]

ROOT = -1  # the parent of a text's first token
_FORM = "tree2"  # names the cached conversion. Count it up when the graph changes
_TOKENS_AT_ONCE = 128
_ROOM = 32  # for tokens' keys and values is added so many at a time
HIDDEN = -1e9  # in a mask, for a token that is no ancestor


def open_decoder(name: str, adapter: Path | None = None, is_int8: bool = True) -> Any:
    """The session of a checkpoint with a LoRA `adapter` merged in. Its first use converts it, which takes torch."""
    form = _FORM if is_int8 else f"{_FORM}f"
    return onnx_session(cached_form(name, adapter, form, partial(_convert, name, adapter, is_int8)))


class Paths:
    """A tree of tokens. A node is a token's number in the order of adding."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.paths: dict[int, list[int]] = {ROOT: []}  # each node's ancestors, and itself
        self._nodes: dict[tuple[int, int], int] = {}  # by parent and token

    def add(self, node: int, tokens: Sequence[int]) -> int:
        """Add a run of tokens below a node, and give its last node. What is there already is not added again."""
        for token in tokens:
            child = self._nodes.setdefault((node, token), len(self.tokens))
            if child == len(self.tokens):
                self.tokens.append(token)
                self.paths[child] = [*self.paths[node], child]
            node = child
        return node


class Tree:
    """A tree of tokens that the model has read."""

    def __init__(self, decoder: Any) -> None:
        self._session = decoder
        layers = [each for each in self._session.get_inputs() if each.name.startswith("past")]
        self._past = {each.name: np.zeros((each.shape[0], _ROOM, each.shape[2]), np.float32) for each in layers}
        self._tree = Paths()
        self._following: dict[int, Floats] = {}

    def add(self, runs: Sequence[tuple[int, Sequence[int]]]) -> list[int]:
        """Add runs of tokens, each below a node, and give their last nodes, which must be new."""
        first, lasts = len(self._tree.tokens), [self._tree.add(*run) for run in runs]
        self._following.clear()
        for nodes in in_batches(range(first, len(self._tree.tokens)), _TOKENS_AT_ONCE):
            self._read(nodes, [node for node in nodes if node in lasts] or nodes[-1:])
        return lasts

    def following(self, node: int) -> Floats:
        """The log-probability of each token after a node that the last `add` gave."""
        return self._following[node]

    def _read(self, nodes: list[int], wanted: list[int]) -> None:
        first, stop, room = nodes[0], nodes[-1] + 1, next(iter(self._past.values())).shape[1]
        mask = np.full((len(nodes), room + len(nodes)), HIDDEN, np.float32)
        for row, node in enumerate(nodes):
            seen = np.array(self._tree.paths[node])
            mask[row, np.where(seen < first, seen, seen - first + room)] = 0
        inputs = {
            "ids": np.array([self._tree.tokens[first:stop]], np.int64),
            "positions": np.array([[len(self._tree.paths[node]) - 1 for node in nodes]], np.int64),
            "mask": mask,
            "wanted": np.array(wanted, np.int64) - first,
        }
        logits, added = self._session.run(None, inputs | self._past)
        for name, new in zip(self._past, added, strict=True):
            if stop > room:
                self._past[name] = np.pad(self._past[name], [(0, 0), (0, stop + max(_ROOM, stop // 8) - room), (0, 0)])
            self._past[name][:, first:stop] = new
        logits -= logits.max(axis=1, keepdims=True)
        self._following |= zip(wanted, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), strict=True)


def _convert(name: str, adapter: Path | None, is_int8: bool, target: Path) -> None:
    from p3core.inference.decoder.graph import convert

    convert(name, adapter, is_int8, target)
