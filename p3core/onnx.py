"""Writing a torch network as an ONNX graph whose large matrices are 8-bit integers, as `p3core.int8` has them."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from p3core.int8 import ZERO, rounded_weights

_MIN_WEIGHTS = 1 << 16  # a smaller layer, such as a classifier, takes no time, and stays exact
_OPSET = 17


def export(network: nn.Module, example: Mapping[str, Tensor], file: Path) -> None:
    """The inputs are [texts, tokens], and both sizes stay free. The network can no longer be run afterwards."""
    _replace_layers(network)
    graph = io.BytesIO()
    # The newer exporter takes minutes over a deep network, and cannot follow a size that depends on the data.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in example},
            opset_version=_OPSET,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,
        )
    # Weights in a file of their own are mapped into memory, which opens faster.
    onnx.save(onnx.load_from_string(graph.getvalue()), file, save_as_external_data=True, location=f"{file.name}.data")


def _replace_layers(network: nn.Module) -> None:
    for name, part in network.named_children():
        if isinstance(part, nn.Linear) and part.weight.numel() >= _MIN_WEIGHTS:
            setattr(network, name, _Linear(part))
        else:
            _replace_layers(part)


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        rounded, scales = rounded_weights(layer.weight.detach())
        self.rounded, self.scales, self.bias = nn.Buffer(rounded.T.contiguous()), nn.Buffer(scales), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.abs().amax(dim=-1, keepdim=True).clamp(min=1e-30) / (ZERO - 1)
        product = _Product.apply(inputs / scales, self.rounded, self.scales) * scales
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, rounded: Tensor, scales: Tensor) -> Tensor:
        return inputs.round() @ rounded.float() * scales

    @staticmethod
    def symbolic(graph: Any, inputs: Any, rounded: Any, scales: Any) -> Any:
        one, zero = (graph.op("Constant", value_t=each) for each in (torch.ones(()), torch.tensor(ZERO).byte()))
        whole = graph.op("QuantizeLinear", inputs, one, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", whole, rounded, one, scales, zero)
        return product.setType(inputs.type().with_sizes([None] * inputs.type().dim()))
