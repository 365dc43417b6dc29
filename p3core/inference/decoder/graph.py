"""Converting a checkpoint of transformers to a graph that adds tokens to a tree of texts."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AttentionInterface,
    AutoConfig,
    AutoModelForCausalLM,
)

from p3core.errors import ModelError
from p3core.inference.decoder.tree import HIDDEN
from p3core.inference.int8 import MIXING
from p3core.inference.onnx import Axes, export
from p3core.inference.pretrained import checkpoint, quiet_transformers


class _Step(nn.Module):
    """The network, with an attention that is given each layer's earlier keys and values, and a mask over them."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        self.past: tuple[Tensor, ...] = ()
        self.added: list[Tensor] = []
        AttentionInterface.register("p3-tree", self._attend)
        network.config._attn_implementation = "p3-tree"

    def forward(self, ids: Tensor, positions: Tensor, mask: Tensor, wanted: Tensor, *past: Tensor) -> Any:
        """The logits of the `wanted` tokens, and each token's keys and values in each layer."""
        self.past, self.added, self.mask = past, [], mask
        found = self.network(ids, mask[None, None], positions, logits_to_keep=wanted, use_cache=False)
        return found.logits[0], torch.stack(self.added)

    def _attend(self, layer: Any, queries: Tensor, keys: Tensor, values: Tensor, *_: Any, **options: Any) -> Any:
        """The past is never joined to the new keys and values, which would copy all of it at every step."""
        keys, values = keys[0], values[0]  # [key heads, tokens, width]
        past_keys, past_values = self.past[len(self.added) : len(self.added) + 2]
        self.added += [keys, values]
        n_heads, width, group = int(keys.shape[0]), int(keys.shape[2]), int(queries.shape[1]) // int(keys.shape[0])
        asked = queries.reshape(n_heads, -1, width) * options["scaling"]  # [key heads, group * tokens, width]
        scores = torch.cat([asked @ past_keys.transpose(1, 2), asked @ keys.transpose(1, 2)], dim=2)
        if cap := options.get("softcap"):
            scores = cap * torch.tanh(scores / cap)
        mask = self.mask
        if window := options.get("sliding_window"):
            counts = (mask == 0).float().cumsum(dim=1)  # a token's ancestors stand in their order
            mask = torch.where(counts[:, -1:] - counts < window, mask, HIDDEN)
        shares, n_past = (scores + mask.repeat(group, 1)).softmax(dim=2), past_keys.shape[1]
        mixed = shares[:, :, :n_past] @ past_values + shares[:, :, n_past:] @ values
        return mixed.reshape(1, n_heads * group, -1, width).transpose(1, 2), None


def open_network(name: str, dtype: str) -> Any:
    quiet_transformers()
    config = AutoConfig.from_pretrained(source := checkpoint(name))
    if config.is_encoder_decoder or type(config) in MODEL_FOR_MASKED_LM_MAPPING:
        raise ModelError(f"model {name} is not a left-to-right language model, such as SmolLM2")
    return AutoModelForCausalLM.from_pretrained(source, dtype=dtype, use_safetensors=True)


def convert(name: str, adapter: Path | None, is_int8: bool, target: Path) -> None:
    config = (network := open_network(name, "auto")).config
    kinds = set(getattr(config, "layer_types", None) or ()) - {"full_attention", "sliding_attention"}
    if kinds or not network.is_backend_compatible():
        raise ModelError(f"p3 cannot run {name} itself. Serve it, and set language_model.url")
    if adapter:
        from peft import PeftModel

        network = PeftModel.from_pretrained(network, adapter).merge_and_unload()
    n_heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    past = {f"past.{n}": (torch.zeros(n_heads, 4, width), {1: "past"}) for n in range(2 * config.num_hidden_layers)}
    example: dict[str, tuple[Tensor, Axes]] = {
        "ids": (torch.tensor([[7, 8, 9]]), {1: "tokens"}),
        "positions": (torch.tensor([[0, 1, 2]]), {1: "tokens"}),
        "mask": (torch.zeros(3, 7), {0: "tokens", 1: "seen"}),
        "wanted": (torch.tensor([1, 2]), {0: "wanted"}),
    }
    target.mkdir()
    export(_Step(network), example | past, target, MIXING, is_int8)
