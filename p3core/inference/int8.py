"""A frozen network's linear layers in 8-bit integers, which an x86 processor multiplies over twice as fast."""

from functools import cache, cached_property
from math import gcd
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

from p3core.inference.pretrained import torch_device

_MOST = 63  # of a weight. With a bit more, two products would overflow the 16 bits that AVX2 adds them in
ZERO = 128  # of an input
MIXING = 64  # for `rotated`, in a language model
_ROUNDING = torch.tensor(ZERO + 0.5)


def has_int8() -> bool:
    return torch_device() == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def quantize(network: nn.Module) -> None:
    """In place. Gradients still reach its inputs, but it can no longer be trained or saved."""
    for name, part in network.named_children():
        if isinstance(part, nn.Linear):
            setattr(network, name, Linear(part))
        else:
            quantize(part)


def rotated(rows: Tensor, mixing: int) -> Tensor:
    """Each row turned in blocks of `mixing` values. Turning both the inputs and the weights keeps their product.

    A language model's activations have a few values so large that 8 bits leave nothing of the others. The turn spreads
    those values out (Ashkboos et al. 2024).
    """
    size = gcd(mixing, int(rows.shape[-1]))
    return rows if size == 1 else (rows.reshape(-1, size) @ _rotation(size)).reshape(rows.shape)


@cache
def _rotation(size: int) -> Tensor:
    return torch.tensor(hadamard(size) / size**0.5, dtype=torch.float32)


def rounded_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The integers, and the scale of each row."""
    scales = weight.abs().amax(dim=1).clamp(min=1e-30) / _MOST
    return (weight / scales[:, None]).round().to(torch.int8).contiguous(), scales


class _Matrix:
    """Each row of the weights and of an input has its own scale, so a result does not depend on its batch."""

    def __init__(self, weight: Tensor, mixing: int) -> None:
        self._mixing = mixing
        rounded, self._scales = rounded_weights(rotated(weight, mixing))
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._offsets = -ZERO * self._scales * rounded.sum(dim=1)  # quicker than to tell oneDNN of the zero

    def times(self, inputs: Tensor, bias: Tensor) -> Tensor:
        inputs = rotated(inputs, self._mixing)
        most, least = inputs.amax(dim=-1, keepdim=True), inputs.amin(dim=-1, keepdim=True)
        scales = most.maximum(-least).clamp_(min=1e-30).div_(ZERO - 1)
        rounded = torch.addcmul(_ROUNDING, inputs, scales.reciprocal()).to(torch.uint8)
        weights = (self._packed, self._scales, self._zeros, self._offsets)
        product = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *weights, 1.0, 0, torch.float32, "none", [], "")
        return torch.addcmul(bias, product, scales, out=product)


class Linear(nn.Module):
    def __init__(self, layer: nn.Linear, mixing: int = 1) -> None:
        super().__init__()
        self._weight, self._mixing = layer.weight.detach(), mixing
        self.bias = torch.zeros(()) if layer.bias is None else layer.bias.detach().float()
        self.matrix = _Matrix(self._weight.float(), mixing)

    @cached_property
    def transposed(self) -> _Matrix:
        return _Matrix(self._weight.float().T, self._mixing)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.float()
        return _Product.apply(inputs, self) if inputs.requires_grad else self.matrix.times(inputs, self.bias)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Linear) -> Tensor:
        context.layer = layer
        return layer.matrix.times(inputs, layer.bias)

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.times(slopes[0], torch.zeros(())), None
