"""Store a graph's large matrices in 8 bits, and multiply by them in integers.

Each token's activations get a scale of their own. ONNX Runtime's quantiser has one for the whole batch, under
which a text's probabilities depend on its batch mates.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_SMALL = 1 << 14  # values in a matrix: a classifier's head stays as it is
# Weights take 7 bits, since on a processor without VNNI the sum of two 8-bit products can saturate.
_WEIGHT_LEVELS, _LEVELS = 63, 127


class _Writer:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph, self.nodes = graph, list[onnx.NodeProto]()

    def node(self, kind: str, inputs: Sequence[str | np.ndarray], output: str = "", **attributes: Any) -> str:
        """An array among the inputs becomes a constant. Returns the name of the output."""
        name, names = f"int8_{len(self.nodes)}", []
        for place, each in enumerate(inputs):
            names.append(each if isinstance(each, str) else f"{name}_{place}")
            if not isinstance(each, str):
                self.graph.initializer.append(numpy_helper.from_array(each, names[-1]))
        self.nodes.append(helper.make_node(kind, names, [output or name], **attributes))
        return output or name


def quantise(model: onnx.ModelProto) -> None:
    graph, writer = model.graph, _Writer(model.graph)
    large = {
        each.name: numpy_helper.to_array(each)
        for each in graph.initializer
        if each.data_type == onnx.TensorProto.FLOAT and len(each.dims) == 2 and np.prod(each.dims) >= _SMALL
    }
    for node in graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        linear = node.op_type == "Gemm" and attributes == {"alpha": 1, "beta": 1, "transB": 1}
        if (linear or node.op_type == "MatMul") and node.input[1] in large:
            _multiply(writer, node, large[node.input[1]].T if linear else large[node.input[1]])
        elif node.op_type == "Gather" and node.input[0] in large and not attributes.get("axis"):
            _look_up(writer, node, large[node.input[0]])
        else:
            writer.nodes.append(node)
    used = {name for node in writer.nodes for name in node.input}
    for place in reversed(range(len(graph.initializer))):
        if graph.initializer[place].name in large.keys() - used:
            del graph.initializer[place]
    graph.ClearField("node")
    graph.node.extend(writer.nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _rounded(matrix: np.ndarray, axis: int, levels: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(matrix).max(axis, keepdims=True).clip(1e-20) / levels
    return np.rint(matrix / scales).astype(np.int8), scales


def _multiply(writer: _Writer, node: onnx.NodeProto, matrix: np.ndarray) -> None:
    (weights, scales), (values, _, *bias), add = _rounded(matrix, 0, _WEIGHT_LEVELS), node.input, writer.node
    step, middle = np.array(1 / _LEVELS, np.float32), np.array(128, np.uint8)
    peaks = add(
        "Max", [add("ReduceMax", [add("Abs", [values]), np.array([-1])]), np.array(1e-20, np.float32)]
    )
    whole = add("QuantizeLinear", [add("Div", [values, peaks]), step, middle])
    product = add("MatMulIntegerToFloat", [whole, weights, step, scales[0], middle], domain="com.microsoft")
    scaled = add("Mul", [product, peaks], "" if bias else node.output[0])
    if bias:
        add("Add", [scaled, *bias], node.output[0])


def _look_up(writer: _Writer, node: onnx.NodeProto, table: np.ndarray) -> None:
    rows, scales = (writer.node("Gather", [each, node.input[1]]) for each in _rounded(table, 1, _LEVELS))
    writer.node("Mul", [writer.node("Cast", [rows], to=onnx.TensorProto.FLOAT), scales], node.output[0])
