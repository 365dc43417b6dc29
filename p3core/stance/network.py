"""A slant encoder in torch: a public checkpoint with a LoRA adapter, for training, gradients and conversion."""

from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from torch import Tensor, nn

from p3core.stance.slant import N_OUTPUTS
from p3core.stance.transformer import open_classifier

# Token pruning for ModernBERT, by its number of layers: the layers after which tokens are dropped, and the share that
# is kept. Both layers have global attention. Pruning earlier loses the slant.
NARROWINGS = {28: {12: 0.6, 15: 0.4}}
MIN_KEPT_TOKENS = 32  # so a sentence or a headline is read whole


def open_encoder(base: str, adapter: Path | None, is_trainable: bool = False) -> tuple[Any, Any]:
    """The checkpoint as a classifier with the slant's outputs, and its tokenizer."""
    options = {"num_labels": N_OUTPUTS, "ignore_mismatched_sizes": True, "attn_implementation": "eager"}
    torch.manual_seed(0)  # for the layers that a checkpoint without a classifier lacks
    classifier, tokenizer, _ = open_classifier(base, **options)
    if adapter:
        classifier = PeftModel.from_pretrained(classifier, adapter, is_trainable=is_trainable)
    return classifier, tokenizer


class Network(nn.Module):
    """Computes the classifier's logits. In a deep ModernBERT, the upper layers process only the important tokens.

    By the middle layers, a window's meaning is concentrated in the few tokens that the others attend to. Dropping the
    rest saves over a third of the work (following Goyal et al. 2020, PoWER-BERT).
    """

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier: Any = classifier.get_base_model() if isinstance(classifier, PeftModel) else classifier
        config: Any = self.classifier.config
        is_narrowable = config.model_type == "modernbert" and config.classifier_pooling == "mean"
        self.narrowing = NARROWINGS.get(config.num_hidden_layers, {}) if is_narrowable else {}

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if not self.narrowing:
            return self.classifier(input_ids=input_ids, attention_mask=attention_mask).logits
        whole, config = self.classifier, self.classifier.config
        hidden, is_real = whole.model.embeddings(input_ids), attention_mask.float()  # [windows, tokens, width], [w, t]
        positions = torch.ones_like(input_ids).cumsum(dim=1) - 1
        views = self._views(hidden, positions, is_real)
        for number, layer in enumerate(whole.model.layers):
            change, attention = layer.attn(layer.attn_norm(hidden), **views[config.layer_types[number]])
            hidden = hidden + change
            if number in self.narrowing:
                kept, is_real = _most_attended(attention, is_real, self.narrowing[number])
                hidden = hidden.gather(1, kept[..., None].expand(-1, -1, config.hidden_size))
                positions = positions.gather(1, kept)
                views = self._views(hidden, positions, is_real)
            hidden = hidden + layer.mlp(layer.mlp_norm(hidden))
        pooled = (whole.model.final_norm(hidden) * is_real[..., None]).sum(dim=1) / is_real.sum(dim=1, keepdim=True)
        return whole.classifier(whole.head(pooled))

    def _views(self, hidden: Tensor, positions: Tensor, is_real: Tensor) -> dict[str, dict[str, Any]]:
        """The arguments of each kind of attention layer. A token keeps the position that it has in the text."""
        padding = (is_real[:, None, None, :] - 1) * 1e4
        is_far = (
            positions[:, None, :, None] - positions[:, None, None, :]
        ).abs() > self.classifier.config.sliding_window
        masks = {"full_attention": padding, "sliding_attention": padding - is_far.float() * 1e4}
        rotation = self.classifier.model.rotary_emb
        return {
            kind: {"attention_mask": mask, "position_embeddings": rotation(hidden, positions, kind)}
            for kind, mask in masks.items()
        }


def _most_attended(attention: Tensor, is_real: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """The tokens to keep, and which of them are not padding. A window keeps the same ones in any batch."""
    received = (attention.detach().float().sum(dim=1) * is_real[..., None]).sum(dim=1) + is_real
    lengths = is_real.sum(dim=1, keepdim=True)
    counts = (share * lengths).ceil().clamp(min=MIN_KEPT_TOKENS).minimum(lengths)
    kept = received.argsort(dim=1, descending=True)[:, : counts.max().long()]
    return kept, (torch.ones_like(kept).cumsum(dim=1) <= counts).float()
