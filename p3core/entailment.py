"""Whether one sentence follows from another, by a RoBERTa NLI checkpoint on CTranslate2."""

import json

import numpy as np
from safetensors import safe_open

from p3core.errors import ModelError
from p3core.pretrained import checkpoint, converted, cores, device, tokenizer


class Entailment:
    def __init__(self, name: str) -> None:
        import ctranslate2

        source = checkpoint(name)
        config = json.loads((source / "config.json").read_bytes())
        labels = {label.lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if config.get("model_type") != "roberta" or "entailment" not in labels:
            raise ModelError(f"model {name} is not a RoBERTa classifier with an 'entailment' label")
        self._label = labels["entailment"]
        folder = converted(name)
        self._tokenizer = tokenizer(folder, 256)
        self._encoder = ctranslate2.Encoder(str(folder), device(), compute_type="int8_float32", intra_threads=cores())
        with safe_open(source / "model.safetensors", "numpy") as weights:  # CTranslate2 converts no classifier head
            self._dense, self._out = (
                (weights.get_tensor(f"classifier.{layer}.weight"), weights.get_tensor(f"classifier.{layer}.bias"))
                for layer in ("dense", "out_proj")
            )

    def probability(self, premise: str, hypothesis: str) -> float:
        import ctranslate2

        states = self._encoder.forward_batch([self._tokenizer.encode(premise, hypothesis).ids]).last_hidden_state
        first = np.asarray(states if states.device == "cpu" else states.to_device(ctranslate2.Device.cpu))[0, 0]
        logits = self._out[0] @ np.tanh(self._dense[0] @ first + self._dense[1]) + self._out[1]
        return float(1 / np.exp(logits - logits[self._label]).sum())
