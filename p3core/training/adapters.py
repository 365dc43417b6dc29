"""Training only the upper part of a LoRA adapter, which shortens the backward pass."""

import re
from typing import Any


def freeze_lowest(adapted: Any, share: float) -> list[Any]:
    """Freeze the adapter in this share of the network's layers, from the bottom. Gives every adapted matrix."""
    found = []
    for name, part in adapted.named_modules():
        if hasattr(part, "lora_A") and (layer := re.search(r"\.(\d+)\.", name)):
            found.append(part)
            if int(layer[1]) < int(share * adapted.config.num_hidden_layers):
                part.requires_grad_(False)
    return found
