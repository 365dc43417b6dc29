"""A stance model on a Hugging Face sequence classifier, which reads a text in windows and averages them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.words import hash_words
from p3core.errors import ModelError
from p3core.inference.pretrained import checkpoint, on_device, quiet_transformers, torch_device
from p3core.records import SIDES
from p3core.stance.calibration import Calibration
from p3core.stance.examples import outlet_names
from p3core.stance.labels import sides_of_labels
from p3core.stance.model import Probabilities
from p3core.stance.reader import Inputs, Reader, saved_settings

if TYPE_CHECKING:
    from torch import Tensor

_TEXTS_AT_ONCE = 512
_TOKENS_AT_ONCE = {"cpu": 1024, "cuda": 32_768}
_NEVER = -1e4  # a logit with probability 0 whose gradient is still finite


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


class TransformerStance:
    """Runs in bfloat16 where the hardware supports it. Probabilities are then accurate to about 0.01."""

    def __init__(self, network: Any, reader: Reader, sides: Sequence[str | None], calibration: Calibration) -> None:
        """`sides` has the side of each of the network's outputs."""
        import torch

        from p3core.training.loop import has_bfloat16

        precision = torch.bfloat16 if has_bfloat16() else torch.float32
        self.network = network.to(torch_device(), precision).eval().requires_grad_(False)
        self.reader, self.calibration = reader, calibration
        members = [[0.0 if found == side else _NEVER for found in sides] for side in SIDES]
        self._members = torch.tensor(members, device=torch_device())  # [sides, outputs]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A classifier of the three sides that is stored whole, with its reader and calibration."""
        settings = saved_settings(folder)
        network, tokenizer, _ = open_classifier(str(folder))
        return cls(network, Reader.of(network.config, tokenizer, **settings), SIDES, Calibration.load(folder))

    @classmethod
    def pretrained(cls, name: str, labels: Sequence[str] | None = None) -> Self:
        """Any sequence classifier, by hub name or folder. `labels` are ratings that stand in for its outputs' names."""
        network, tokenizer, missing = open_classifier(name)
        if missing:
            raise ModelError(f"model {name} is not a trained classifier: it lacks {min(missing)}. Fine-tune it first.")
        config = network.config
        sides = sides_of_labels(name, [str(label) for _, label in sorted(config.id2label.items())], labels)
        return cls(network, Reader.of(config, tokenizer, outlet_names()), sides, Calibration())

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        return self.calibration.apply(*self.logits(texts))

    def logits(self, texts: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Before calibration, [texts, sides], and each text's length in words."""
        logits, words = np.zeros((len(texts), len(SIDES))), np.zeros(len(texts), np.int64)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            chunk = slice(start, start + _TEXTS_AT_ONCE)
            prose = [self.reader.prose(text) for text in texts[chunk]]
            words[chunk] = [len(hash_words(text)) for text in prose]
            logits[chunk] = self.reader.read(prose, self._read, len(SIDES), _TOKENS_AT_ONCE[torch_device()])
        return logits, words

    def _read(self, windows: Inputs) -> NDArray[np.float32]:
        import torch

        with torch.inference_mode():
            return self.side_logits(**{name: on_device(values) for name, values in windows.items()}).cpu().numpy()

    def side_logits(self, **inputs: "Tensor") -> "Tensor":
        """Logits [windows, sides]. The probabilities of a side's labels add up."""
        return (self.network(**inputs).logits[:, None, :] + self._members).logsumexp(dim=-1)
