"""An output layer limited to common tokens and the input's own. The full layer takes up to half of a step's time."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from p3core.diffusion.denoiser import Estimate


class Shortlist(nn.Module):
    def __init__(self, layer: nn.Linear, size: int) -> None:
        """The first `size` tokens count as common, since RoBERTa-like tokenizers number their tokens by frequency."""
        super().__init__()
        self._weight, self._bias, self._size = layer.weight.detach(), layer.bias.detach(), size
        self.common = nn.Linear(layer.in_features, size, device="meta")
        self.common.weight, self.common.bias = (nn.Parameter(each[:size], False) for each in (self._weight, self._bias))

    def with_tokens(self, own: Tensor, candidates: int) -> Callable[[Tensor], Estimate]:
        """A function from the denoiser's output to its estimate, which may also use the batch's own tokens, `own`."""
        own = own.sort(dim=1).values
        is_spare = (own < self._size) | (own.diff(dim=1, prepend=own[:, :1] - 1) == 0)  # it is listed already
        weight, bias = self._weight[own].mT, self._bias[own].masked_fill(is_spare, -torch.inf)[:, None]
        ids = torch.cat([torch.arange(self._size, device=own.device).expand(len(own), -1), own], dim=1)

        def estimate(states: Tensor) -> Estimate:
            logits = torch.cat([self.common(states).float(), (states @ weight).float() + bias], dim=2)
            likeliest, places = logits.topk(min(candidates or self._size, self._size))
            return Estimate(logits, likeliest, ids.gather(1, places.flatten(1)).view_as(places))

        return estimate
