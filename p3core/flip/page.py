"""The flipper's language model, and what it reads for one headline."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from p3core.decoder.tree import ROOT, Decoder, Floats, Tree
from p3core.flip.wording import MAX_LEAN, stems, wording
from p3core.pretrained import end_tokens
from p3core.records import SIDES

UNFRAMED = "NONE"  # the answer for a headline that the two sides would print alike
_SLANTS = {"left": "liberal", "center": "neutral", "right": "conservative"}
_LEAN_WEIGHT, _FACT_WEIGHT = 0.6, -1.5


def prompt(headline: str, to_side: str) -> str:
    return f"Headline: {headline}\nThe same facts with a {_SLANTS[to_side]} slant:"


class Reading(NamedTuple):
    """What the model made of one candidate, token by token."""

    text: str
    likelihoods: Floats  # of each token, and of ending there
    states: Floats  # [tokens, width]
    spans: list[tuple[int, int]]  # each token's characters


class Writer:
    def __init__(self, base: str, adapter: Path) -> None:
        self.decoder, self.ends = Decoder(base, adapter), end_tokens(base)
        self.spelt = self.decoder.tokenizer.decode_batch([[token] for token in range(self.decoder.n_tokens)])
        found = ["".join(stems(text)[:1]) if text.startswith(" ") else "" for text in self.spelt]
        p_fact = np.array([bool(stem) * wording().p_fact(stem) for stem in found])
        leans = {side: np.clip([wording().lean(stem, side) for stem in found], -MAX_LEAN, MAX_LEAN) for side in SIDES}
        # Added to log-probabilities, these favour the words that a side brings in, and not those that state a fact.
        self.habits = {side: (_LEAN_WEIGHT * leans[side] + _FACT_WEIGHT * p_fact).astype(np.float32) for side in SIDES}


class Page:
    """One headline and one side. Its prompt, and whatever its candidates start with alike, are read once."""

    def __init__(self, writer: Writer, headline: str, to_side: str) -> None:
        self.writer, self.headline, self.to_side, self.tree = writer, headline, to_side, Tree(writer.decoder)
        (self.prompt,) = self.tree.add([(ROOT, writer.decoder.tokens(prompt(headline, to_side)))], is_prompt=True)

    def p_unframed(self) -> float:
        return float(np.exp(self.read([UNFRAMED])[0].likelihoods.sum()))

    def read(self, texts: Sequence[str]) -> list[Reading]:
        tree, found = self.tree, []
        encodings = [self.writer.decoder.tokenizer.encode(f" {text}", add_special_tokens=False) for text in texts]
        lasts = tree.add([(self.prompt, each.ids) for each in encodings])
        for text, encoding, last in zip(texts, encodings, lasts, strict=True):
            nodes = tree.paths[last][-len(encoding.ids) - 1 :]
            likelihoods = [tree.following(node)[token] for node, token in zip(nodes, encoding.ids, strict=False)]
            ending = np.logaddexp.reduce(tree.following(last)[self.writer.ends])
            states, spans = [tree.states[node] for node in nodes[1:]], [(a - 1, z - 1) for a, z in encoding.offsets]
            found.append(Reading(text, np.array([*likelihoods, ending], np.float32), np.array(states), spans))
        return found

    def text(self, tokens: Sequence[int]) -> str:
        return str(self.writer.decoder.tokenizer.decode(tokens)).strip(" ")

    def whole_words(self, tokens: Sequence[int]) -> str:
        """The text of a beginning, without its last word, which may go on."""
        return re.sub(r"\S*$", "", self.text(tokens))
