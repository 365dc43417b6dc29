"""Texts that share their beginnings, as a tree of tokens. The model reads each token once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from p3core.pretrained import cached_form, configuration, onnx_session, tokenizer
from p3core.sequences import in_batches

Floats = NDArray[np.float32]

ROOT = -1  # the parent of a text's first token
_FORM = "tree1"  # names the cached conversion. Count it up when the graph changes
_TOKENS_AT_ONCE = 128
_ROOM = 32  # for tokens' keys and values is added so many at a time
HIDDEN = -1e9  # in a mask, for a token that is no ancestor


class Decoder:
    """A checkpoint with a LoRA `adapter` merged in. Its first use on a machine converts it, which takes torch."""

    def __init__(self, name: str, adapter: Path | None = None, is_int8: bool = True) -> None:
        folder = cached_form(
            name, adapter, _FORM if is_int8 else f"{_FORM}f", partial(_convert, name, adapter, is_int8)
        )
        self.tokenizer, self.session = tokenizer(folder, 1 << 20), onnx_session(folder)
        self.n_tokens: int = configuration(name)["vocab_size"]

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids


class Tree:
    """A node is a token's number in the order of reading. What may follow one is large, so it need not be kept."""

    def __init__(self, decoder: Decoder, keeps_following: bool = True) -> None:
        self._session, self._keeps_following = decoder.session, keeps_following
        layers = [each for each in self._session.get_inputs() if each.name.startswith("past")]
        self._past = {each.name: np.zeros((each.shape[0], _ROOM, each.shape[2]), np.float32) for each in layers}
        self._nodes: dict[tuple[int, int], int] = {}  # by parent and token
        self._following: dict[int, Floats] = {}
        self.paths: dict[int, list[int]] = {ROOT: []}  # each node's ancestors, and itself
        self.states: list[Floats] = []  # each node's, from the middle of the network

    def add(self, runs: Sequence[tuple[int, Sequence[int]]], is_prompt: bool = False) -> list[int]:
        """Add runs of tokens, each below a node, and give their last nodes. What is there already is not read again.

        Of a prompt, only the last token needs its `following`.
        """
        new, lasts = [], []
        for node, tokens in runs:
            for token in tokens:
                if (step := (node, token)) not in self._nodes:
                    self._nodes[step] = len(self._nodes)
                    self.paths[self._nodes[step]] = [*self.paths[node], self._nodes[step]]
                    new.append((self._nodes[step], token))
                node = self._nodes[step]
            lasts.append(node)
        for some in in_batches(new, _TOKENS_AT_ONCE):
            nodes, tokens = map(list, zip(*some, strict=True))
            self._read(nodes, tokens, [node for node in nodes if not is_prompt or node in lasts] or nodes[-1:])
        return lasts

    def following(self, node: int) -> Floats:
        """The log-probability of each token after this node."""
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
        logits, states, added = self._session.run(None, inputs | self._past)
        for name, new in zip(self._past, added, strict=True):
            if stop > room:
                self._past[name] = np.pad(self._past[name], [(0, 0), (0, stop + max(_ROOM, stop // 8) - room), (0, 0)])
            self._past[name][:, first:stop] = new
        self.states += list(states)
        logits -= logits.max(axis=1, keepdims=True)
        if not self._keeps_following:
            self._following.clear()
        self._following |= zip(wanted, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), strict=True)


def _convert(name: str, adapter: Path | None, is_int8: bool, target: Path) -> None:
    from p3core.decoder.graph import convert

    convert(name, adapter, is_int8, target)
