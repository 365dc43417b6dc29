"""How a text becomes an encoder's input: its prose, without outlets' names, in windows of tokens."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from p3core.corpus.prose import paragraphs
from p3core.errors import ModelError
from p3core.stance.features import HONORIFICS

Inputs = dict[str, NDArray[np.int64]]  # [windows, tokens]
Network = Callable[[Inputs], NDArray[np.float32]]

_FILE = "reading.json"
_MAX_REMARK_WORDS = 30  # in a text this short, a named outlet is the subject and not the publisher
_MAX_CHARACTERS = 200_000  # longer texts are cut to this length


class Reader:
    def __init__(
        self,
        tokenizer: Tokenizer,
        pad: int,
        names: Iterable[str],
        window_tokens: int = 512,
        max_windows: int = 4,
        opening_weight: float = 1,
        stand_in: str = "",
    ) -> None:
        """`stand_in` takes the place of each of the outlets' `names`, except in a short remark."""
        self.tokenizer, self.pad, self.names = tokenizer, pad, sorted(set(names))
        self.window_tokens, self.max_windows, self.stand_in = window_tokens, max_windows, stand_in
        self.opening_weight = opening_weight
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        framed = tokenizer.encode("a")
        start, length = framed.special_tokens_mask.index(0), framed.special_tokens_mask.count(0)
        self.before, self.after = framed.ids[:start], framed.ids[start + length :]  # such as [CLS] and [SEP]
        self.width = window_tokens - len(self.before) - len(self.after)

        spellings = {tuple(re.findall(r"\w+", name.lower().removeprefix("the "))) for name in self.names} - {()}
        longest_first = "|".join(map(r"\W{0,3}".join, sorted(spellings, key=lambda words: (-len(words), words))))
        # In lower case, "time" and "reason" are words. A domain is a name in any case.
        name = rf"\b(?i:the )?(?=[^\Wa-z]|\w+\.\w)(?i:{longest_first or '(?!)'})\b(?! [Pp]resident)"
        self._name = re.compile(name)
        self._dropped = re.compile(rf"^{name} ?[—–-]+ |\b(?:{'|'.join(HONORIFICS)})\b\.?")

    @classmethod
    def of(cls, config: Any, tokenizer: Any, names: Iterable[str], window_tokens: int = 512, **options: Any) -> Self:
        """For a network's configuration and tokenizer in transformers, with windows no longer than it can read."""
        positions = getattr(config, "max_position_embeddings", 0) - 2  # RoBERTa keeps two for itself
        most = min(window_tokens, tokenizer.model_max_length, positions if positions > 0 else window_tokens)
        return cls(tokenizer.backend_tokenizer, config.pad_token_id, names, most, **options)

    def prose(self, text: str) -> str:
        return self.masked(" ".join(paragraphs(text[:_MAX_CHARACTERS])))

    def masked(self, text: str) -> str:
        """The text on one line, with outlets' names masked, and without invalid characters that a tokenizer refuses."""
        line = self._dropped.sub("", " ".join(text.encode(errors="ignore").decode().split()))
        is_remark = self.stand_in and line.count(" ") < _MAX_REMARK_WORDS
        return " ".join((line if is_remark else self._name.sub(self.stand_in, line)).split())

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def windows(self, length: int) -> list[slice]:
        """The fewest windows that cover `length` tokens, up to `max_windows`, spread evenly from start to end."""
        count = min(max(-(-length // self.width), 1), self.max_windows)
        size = min(-(-length // count), self.width)
        return [slice(at, at + size) for at in np.linspace(0, length - size, count, dtype=int)]

    def read(self, prose: Sequence[str], network: Network, n_outputs: int, n_tokens: int) -> NDArray[np.float64]:
        """The weighted mean of each text's window logits.

        Windows of similar length are batched, about `n_tokens` each.
        """
        windows = [
            (row, ids[part], 1 if part.start else self.opening_weight)
            for row, ids in enumerate(self.tokens(prose))
            for part in self.windows(len(ids))
        ]
        windows.sort(key=lambda each: -len(each[1]))
        sums, totals, start = np.zeros((len(prose), n_outputs)), np.zeros(len(prose)), 0
        while start < len(windows):
            size = max(n_tokens // (len(windows[start][1]) + 1), 1)
            rows, batch, weights = map(list, zip(*windows[start : start + size], strict=True))
            np.add.at(sums, rows, network(self.inputs(batch)) * np.array(weights)[:, None])
            np.add.at(totals, rows, weights)
            start += size
        return sums / totals[:, None]

    def inputs(self, windows: Sequence[list[int]]) -> Inputs:
        rows = [[*self.before, *window, *self.after] or [self.pad] for window in windows]
        lengths = np.array([len(row) for row in rows])
        ids = np.array([row + [self.pad] * (lengths.max() - len(row)) for row in rows], np.int64)
        return {"input_ids": ids, "attention_mask": (np.arange(ids.shape[1]) < lengths[:, None]).astype(np.int64)}

    def save(self, folder: Path) -> None:
        kept = ("names", "window_tokens", "max_windows", "opening_weight", "stand_in")
        (folder / _FILE).write_text(json.dumps({name: getattr(self, name) for name in kept}) + "\n")


def saved_settings(folder: Path) -> dict[str, Any]:
    """The arguments of the reader that was saved with a model."""
    try:
        return json.loads((folder / _FILE).read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder} is not a p3 model ({error}). Restore it, or run `p3 train`.") from error
