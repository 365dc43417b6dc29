"""Whether one sentence follows from another, by a RoBERTa NLI checkpoint on CTranslate2."""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from p3core.errors import ModelError
from p3core.inference.pretrained import checkpoint, converted, cores, device, tokenizer
from p3core.inference.softmax import softmax

LABELS = ("entailment", "contradiction")


class Entailment:
    def __init__(self, name: str) -> None:
        import ctranslate2

        source = checkpoint(name)
        config = json.loads((source / "config.json").read_bytes())
        labels = {label.lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if config.get("model_type") != "roberta" or not labels.keys() >= set(LABELS):
            raise ModelError(f"model {name} is not a RoBERTa classifier with the labels {' and '.join(LABELS)}")
        self._labels = [labels[label] for label in LABELS]
        folder = converted(name)
        self._tokenizer = tokenizer(folder, 256)
        self._encoder = ctranslate2.Encoder(str(folder), device(), compute_type="int8_float32", intra_threads=cores())
        with safe_open(source / "model.safetensors", "numpy") as weights:  # CTranslate2 converts no classifier head
            self._dense, self._out = (
                (weights.get_tensor(f"classifier.{layer}.weight"), weights.get_tensor(f"classifier.{layer}.bias"))
                for layer in ("dense", "out_proj")
            )

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """For each premise and hypothesis, that the one entails the other and that it contradicts it: [pairs, 2]."""
        import ctranslate2

        firsts = np.zeros((len(pairs), len(self._dense[1])), np.float32)
        for row, encoding in enumerate(self._tokenizer.encode_batch(list(pairs))):
            states = self._encoder.forward_batch([encoding.ids]).last_hidden_state
            states = states if states.device == "cpu" else states.to_device(ctranslate2.Device.cpu)
            firsts[row] = np.asarray(states)[0, 0]
        logits = np.tanh(firsts @ self._dense[0].T + self._dense[1]) @ self._out[0].T + self._out[1]
        return softmax(logits)[:, self._labels]

    def sameness(self, one: str, other: str) -> float:
        """The lesser of the probabilities that each entails the other."""
        return float(self.probabilities([(one, other), (other, one)])[:, 0].min())
