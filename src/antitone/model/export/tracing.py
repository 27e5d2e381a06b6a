"""Trace one graph of a torch network into ONNX."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from antitone.networks.modules.engine import TorchEngine

_OPSET = 20  # the first with Gelu


class _Method(nn.Module):
    def __init__(self, network: TorchEngine, graph: str) -> None:
        super().__init__()
        self.network, self.name = network, graph

    def forward(self, *tensors: Tensor) -> Tensor | tuple[Tensor, ...]:
        return getattr(self.network, self.name)(*tensors)


def trace(network: TorchEngine, graph: str, sample: Sequence[np.ndarray]) -> onnx.ModelProto:
    """Every size of every input is left free.

    This is torch's tracing exporter. Its newer one turns an LSTM into a loop, and fails on ours.
    """
    names, file = [f"x{place}" for place in range(len(sample))], io.BytesIO()
    free = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)}
        for name, array in zip(names, sample, strict=True)
    }
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # `checking` finds what they warn of
        torch.onnx.export(
            _Method(network, graph).eval(),
            tuple(network.tensors(sample)),
            file,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=free,
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
