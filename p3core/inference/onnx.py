"""Writing a torch network as an ONNX graph whose large matrices are 8-bit integers, as `int8.py` has them."""

import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn

from p3core.inference.int8 import ZERO, rotated, rounded_weights
from p3core.inference.pretrained import GRAPH

Axes = Mapping[int, str]  # the names of the sizes that stay free

_MIN_WEIGHTS = 1 << 16  # a smaller layer, such as a classifier, takes no time, and stays exact
_OPSET = 17


def export(
    network: nn.Module, example: Mapping[str, tuple[Tensor, Axes]], folder: Path, mixing: int = 1, is_int8: bool = True
) -> None:
    """Write the graph for `p3core.inference.pretrained.onnx_session`. The network can no longer be run afterwards.

    `mixing` is that of `int8.rotated`.
    """
    if is_int8:
        _replace_layers(network, mixing)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath, options.log_severity_level = str(folder / GRAPH), 3
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights")
    options.add_session_config_entry("session.disable_prepacking", "1")
    with tempfile.TemporaryDirectory(dir=folder) as scratch, warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The newer exporter takes minutes over a deep network, and cannot follow a size that depends on the data.
        torch.onnx.export(
            network.float().eval(),
            tuple(values for values, _ in example.values()),
            file := str(Path(scratch) / GRAPH),
            input_names=list(example),
            dynamic_axes={name: axes for name, (_, axes) in example.items()},
            opset_version=_OPSET,
            custom_opsets={"com.microsoft": 1},
            autograd_inlining=False,
            dynamo=False,
        )
        onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])


def _replace_layers(network: nn.Module, mixing: int) -> None:
    for name, part in network.named_children():
        if isinstance(part, nn.Linear) and part.weight.numel() >= _MIN_WEIGHTS:
            setattr(network, name, _Linear(part, mixing))
        else:
            _replace_layers(part, mixing)


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear, mixing: int) -> None:
        super().__init__()
        self.mixing = mixing
        rounded, scales = rounded_weights(rotated(layer.weight.detach().float(), mixing))
        self.rounded, self.scales, self.bias = nn.Buffer(rounded.T.contiguous()), nn.Buffer(scales), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = rotated(inputs, self.mixing)
        scales = inputs.abs().amax(dim=-1, keepdim=True).clamp(min=1e-30) / (ZERO - 1)
        product = _Product.apply(inputs / scales, self.rounded, self.scales) * scales
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, rounded: Tensor, scales: Tensor) -> Tensor:
        return inputs.new_zeros(*inputs.shape[:-1], len(scales))  # the exporter needs only its shape

    @staticmethod
    def symbolic(graph: Any, inputs: Any, rounded: Any, scales: Any) -> Any:
        one, zero = (graph.op("Constant", value_t=each) for each in (torch.ones(()), torch.tensor(ZERO).byte()))
        whole = graph.op("QuantizeLinear", inputs, one, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", whole, rounded, one, scales, zero)
        return product.setType(inputs.type().with_sizes([None] * inputs.type().dim()))
