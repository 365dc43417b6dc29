"""A stance model on a Hugging Face sequence classifier, which reads a text in windows and averages them."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.prose import paragraphs
from p3core.corpus.words import hash_words
from p3core.errors import ModelError
from p3core.pretrained import checkpoint, on_device, quiet_transformers, torch_device
from p3core.records import SIDES
from p3core.stance.calibration import Calibration
from p3core.stance.examples import outlet_names
from p3core.stance.features import HONORIFICS
from p3core.stance.labels import sides_of_labels
from p3core.stance.model import Probabilities

if TYPE_CHECKING:
    from torch import Tensor

_FILE = "reading.json"
_TEXTS_AT_ONCE = 512
_TOKENS_AT_ONCE = {"cpu": 1024, "cuda": 32_768}
_NEVER = -1e4  # a logit whose probability is 0, and whose gradient is still a number


def open_classifier(name: str, **options: Any) -> tuple[Any, Any, set[str]]:
    """A checkpoint's network in float32, its tokenizer, and the weights that it lacks, which are left random."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    quiet_transformers()
    folder = checkpoint(name)
    if not any(folder.glob("*.safetensors")):
        raise ModelError(f"model {name} has no safetensors weights, and p3 does not load pickles")
    try:
        network, found = AutoModelForSequenceClassification.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype="float32", output_loading_info=True, **options
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # transformers, safetensors and tokenizers each raise their own
        reason = str(error).partition("\n")[0]
        raise ModelError(f"model {name} cannot be opened as a sequence classifier: {reason}") from error
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"model {name} has no tokenizer that p3 can use. Put its tokenizer.json beside its weights.")
    if network.config.pad_token_id is None:  # a decoder, such as GPT-2, finds a text's end by it
        network.config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id
    return network, tokenizer, set(found["missing_keys"])


class Reader:
    """How a text becomes a network's input: without outlets' names, in windows of at most `window_tokens`."""

    def __init__(
        self, config: Any, tokenizer: Any, names: Iterable[str], window_tokens: int = 512, max_windows: int = 4
    ) -> None:
        self.names, self.max_windows = sorted(set(names)), max_windows
        positions = getattr(config, "max_position_embeddings", 0) - 2  # RoBERTa keeps two for itself
        self.window_tokens = min(window_tokens, tokenizer.model_max_length, positions if positions > 0 else 1 << 30)
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True
        self.pad, self.special = config.pad_token_id, set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        self.special.add(self.pad)
        framed = self.tokenizer.encode("a")
        start, length = framed.special_tokens_mask.index(0), framed.special_tokens_mask.count(0)
        self.before, self.after = framed.ids[:start], framed.ids[start + length :]  # such as [CLS] and [SEP]
        self.width = self.window_tokens - len(self.before) - len(self.after)

        spellings = {tuple(re.findall(r"\w+", name.lower().removeprefix("the "))) for name in self.names} - {()}
        longest_first = "|".join(map(r"\W{0,3}".join, sorted(spellings, key=lambda words: (-len(words), words))))
        # In lower case, "time" and "reason" are words. A domain is a name in any case.
        name = rf"\b(?i:the )?(?=[^\Wa-z]|\w+\.\w)(?i:{longest_first or '(?!)'})\b"
        self._name = re.compile(rf"{name}|\b(?:{'|'.join(HONORIFICS)})\b\.?")

    def masked(self, text: str) -> str:
        """Also on one line, and without the broken characters that a tokenizer refuses."""
        return " ".join(self._name.sub("", " ".join(text.encode(errors="ignore").decode().split())).split())

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def windows(self, length: int) -> list[slice]:
        """As few as cover `length` tokens, or `max_windows`, spread evenly from the opening to the end."""
        count = min(max(-(-length // self.width), 1), self.max_windows)
        return [slice(at, at + self.width) for at in np.linspace(0, max(length - self.width, 0), count, dtype=int)]

    def inputs(self, windows: Sequence[list[int]]) -> dict[str, "Tensor"]:
        import torch

        rows = [[*self.before, *window, *self.after] or [self.pad] for window in windows]
        lengths = on_device([len(row) for row in rows])
        longest = max(map(len, rows))
        return {
            "input_ids": on_device([row + [self.pad] * (longest - len(row)) for row in rows]),
            "attention_mask": (torch.arange(longest, device=lengths.device) < lengths[:, None]).long(),
        }

    def save(self, folder: Path) -> None:
        settings = {"names": self.names, "window_tokens": self.window_tokens, "max_windows": self.max_windows}
        (folder / _FILE).write_text(json.dumps(settings))


class TransformerStance:
    """It computes in bfloat16 where the hardware does, and probabilities are then good to about 0.01."""

    def __init__(self, network: Any, reader: Reader, sides: Sequence[str | None], calibration: Calibration) -> None:
        """`sides` has the side of each of the network's outputs."""
        import torch

        from p3core.training import has_bfloat16

        precision = torch.bfloat16 if has_bfloat16() else torch.float32
        self.network = network.to(torch_device(), precision).eval().requires_grad_(False)
        self.reader, self.calibration = reader, calibration
        members = [[0.0 if found == side else _NEVER for found in sides] for side in SIDES]
        self._members = torch.tensor(members, device=torch_device())  # [sides, outputs]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A model that `finetune` wrote."""
        try:
            settings = json.loads((folder / _FILE).read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"{folder} is not a p3 model ({error}). Restore it, or run `p3 train`.") from error
        network, tokenizer, _ = open_classifier(str(folder))
        return cls(network, Reader(network.config, tokenizer, **settings), SIDES, Calibration.load(folder))

    @classmethod
    def pretrained(cls, name: str, labels: Sequence[str] | None = None) -> Self:
        """Any sequence classifier, by hub name or folder. `labels` are ratings that stand in for its outputs' names."""
        network, tokenizer, missing = open_classifier(name)
        if missing:
            raise ModelError(f"model {name} is not a trained classifier: it lacks {min(missing)}. Fine-tune it first.")
        config = network.config
        sides = sides_of_labels(name, [str(label) for _, label in sorted(config.id2label.items())], labels)
        return cls(network, Reader(config, tokenizer, outlet_names()), sides, Calibration())

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        return self.calibration.apply(*self.logits(texts))

    def logits(self, texts: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Before calibration, [texts, sides], and each text's length in words."""
        logits, words = np.zeros((len(texts), len(SIDES))), np.zeros(len(texts), np.int64)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            chunk = slice(start, start + _TEXTS_AT_ONCE)
            prose = [self.reader.masked(" ".join(paragraphs(text))) for text in texts[chunk]]
            words[chunk] = [len(hash_words(text)) for text in prose]
            logits[chunk] = self._read(self.reader.tokens(prose))
        return logits, words

    def _read(self, texts: list[list[int]]) -> NDArray[np.float64]:
        """The mean logits of each text's windows. Those of a batch are alike in length."""
        import torch

        windows = [(row, ids[window]) for row, ids in enumerate(texts) for window in self.reader.windows(len(ids))]
        windows.sort(key=lambda each: -len(each[1]))
        sums, start = np.zeros((len(texts), len(SIDES))), 0
        while start < len(windows):
            size = max(_TOKENS_AT_ONCE[torch_device()] // (len(windows[start][1]) + 1), 1)
            rows, batch = zip(*windows[start : start + size], strict=True)
            with torch.inference_mode():
                np.add.at(sums, list(rows), self.side_logits(**self.reader.inputs(batch)).cpu().numpy())
            start += size
        return sums / np.bincount([row for row, _ in windows])[:, None]

    def side_logits(self, **inputs: "Tensor") -> "Tensor":
        """Logits [windows, sides]. The probabilities of a side's labels add up."""
        return (self.network(**inputs).logits[:, None, :] + self._members).logsumexp(dim=-1)
