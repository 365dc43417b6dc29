"""The flipper's writer: a language model that first says whom a flip will side with, and then writes it."""

import math
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from p3core.flip.lessons import UNFRAMED
from p3core.inference.decoder.draws import draws
from p3core.inference.decoder.tree import ROOT, Tree, open_decoder
from p3core.inference.pretrained import checkpoint, end_tokens, tokenizer

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MIN_UNFRAMED = 0.2
_SLANTS = {"left": "liberal", "center": "neutral", "right": "conservative"}
_SPARE_TOKENS = 12  # that an answer may have beyond its prompt's
_MAX_TOKENS = 512


class Draft(NamedTuple):
    text: str
    surprise: float | None = None  # its negative log-likelihood, where the writer tells it


def prompt(headline: str, to_side: str) -> str:
    return f"Headline: {headline}\nThe same facts with a {_SLANTS[to_side]} slant"


def answer(aim: str, text: str) -> str:
    return f" {aim}: {text}" if aim else f": {text}"


def writer_tokenizer(base: str) -> "Tokenizer":
    return tokenizer(checkpoint(base), _MAX_TOKENS)


class Writer:
    def __init__(self, base: str, adapter: Path) -> None:
        self._decoder, self._ends, self._words = open_decoder(base, adapter), end_tokens(base), writer_tokenizer(base)

    def drafts(self, headline: str, to_side: str, n: int) -> list[Draft]:
        """The likeliest that a beam search of width `n` finds, or only UNFRAMED where that answer is likely."""
        tree, tokens = Tree(self._decoder), self._words.encode(prompt(headline, to_side), add_special_tokens=False).ids
        (node,) = tree.add([(ROOT, tokens)])
        most, chances = len(tokens) + _SPARE_TOKENS, defaultdict[str, float](float)
        for draw in draws(tree, node, n, most, self._ends, temperature=0):
            if len(draw.tokens) < most:  # else it was cut off
                chances[self._words.decode(draw.tokens).partition(":")[2].strip()] += math.exp(draw.likelihood)
        if chances.pop(UNFRAMED, 0) >= MIN_UNFRAMED:
            return [Draft(UNFRAMED)]
        return [Draft(text, -math.log(chance)) for text, chance in chances.items()]
