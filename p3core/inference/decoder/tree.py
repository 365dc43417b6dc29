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


def open_decoder(name: str, is_int8: bool = True) -> Any:
    """The session of a checkpoint. Its first use on a machine converts it, which takes torch."""
    return onnx_session(cached_form(name, None, _FORM if is_int8 else f"{_FORM}f", partial(_convert, name, is_int8)))


class Tree:
    """A node is a token's number in the order of reading."""

    def __init__(self, decoder: Any) -> None:
        self._session = decoder
        layers = [each for each in self._session.get_inputs() if each.name.startswith("past")]
        self._past = {each.name: np.zeros((each.shape[0], _ROOM, each.shape[2]), np.float32) for each in layers}
        self._nodes: dict[tuple[int, int], int] = {}  # by parent and token
        self._following: dict[int, Floats] = {}
        self.paths: dict[int, list[int]] = {ROOT: []}  # each node's ancestors, and itself

    def add(self, runs: Sequence[tuple[int, Sequence[int]]]) -> list[int]:
        """Add runs of tokens, each below a node, and give their last nodes. What is there already is not read again."""
        new, lasts = [], []
        for node, tokens in runs:
            for token in tokens:
                if (step := (node, token)) not in self._nodes:
                    self._nodes[step] = len(self._nodes)
                    self.paths[self._nodes[step]] = [*self.paths[node], self._nodes[step]]
                    new.append((self._nodes[step], token))
                node = self._nodes[step]
            lasts.append(node)
        self._following.clear()
        for some in in_batches(new, _TOKENS_AT_ONCE):
            nodes, tokens = map(list, zip(*some, strict=True))
            self._read(nodes, tokens, [node for node in nodes if node in lasts] or nodes[-1:])
        return lasts

    def following(self, node: int) -> Floats:
        """The log-probability of each token after a node that the last `add` gave."""
        return self._following[node]

    def _read(self, nodes: list[int], tokens: list[int], wanted: list[int]) -> None:
        first, stop, room = nodes[0], nodes[-1] + 1, next(iter(self._past.values())).shape[1]
        mask = np.full((len(nodes), room + len(nodes)), HIDDEN, np.float32)
        for row, node in enumerate(nodes):
            seen = np.array(self.paths[node])
            mask[row, np.where(seen < first, seen, seen - first + room)] = 0
        inputs = {
            "ids": np.array([tokens], np.int64),
            "positions": np.array([[len(self.paths[node]) - 1 for node in nodes]], np.int64),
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


def _convert(name: str, is_int8: bool, target: Path) -> None:
    from p3core.inference.decoder.graph import convert

    convert(name, is_int8, target)
