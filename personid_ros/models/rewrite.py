"""Rewrites the published models into graphs that onnxruntime runs right and fast."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = dict[str, NDArray[Any]]


def any_input_size(path: Path) -> bytes:
    """Lift YuNet's declared 640x640 input: the network takes any multiple of 32."""
    model = onnx.load(path)
    height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"{output.name}_cells"
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())


def true_averages(path: Path) -> bytes:
    """Make CAM++'s average pooling divide a partial last window by its true length, as in training.

    With `count_include_pad`, onnxruntime 1.23 and older divide by the whole window instead.
    """
    model = onnx.load(path)
    for node in model.graph.node:
        settings = {attribute.name: attribute for attribute in node.attribute}
        padded = "pads" in settings and any(settings["pads"].ints)
        if "count_include_pad" in settings and not padded:
            settings["count_include_pad"].i = 0
    return bytes(model.SerializeToString())


def plain_floats(path: Path) -> bytes:
    """Fold SFace's block-quantised weights into floats, and decompose each PReLU."""
    graph = onnx.load(path).graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            weights[node.output[0]] = _dequantised(node, weights)
        elif node.op_type == "Reshape":
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        elif node.op_type == "PRelu":
            nodes += _spelled_out(node, weights)
        else:
            if node.op_type == "Conv" and f"{node.input[0]}_scale" in weights:
                _absorb(nodes.pop(), node, weights)
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(weights[name], name) for name in weights if name in used]
    plain = helper.make_graph(nodes, graph.name, graph.input[:1], graph.output, tensors)
    model = helper.make_model(plain, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


def _dequantised(node: onnx.NodeProto, weights: Weights) -> NDArray[np.float32]:
    quantised, scale, zero = (weights[name] for name in node.input)
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    axis = attributes["axis"]
    blocks = np.arange(quantised.shape[axis]) // attributes["block_size"]
    centred = quantised.astype(np.float32) - zero.take(blocks, axis)
    return np.asarray(centred * scale.take(blocks, axis), np.float32)


def _spelled_out(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    # onnxruntime leaves its blocked memory layout for every PReLU, but not for these.
    (source, slope), (name,) = node.input, node.output
    weights[f"{name}_scale"] = 1 - weights[slope]
    weights[f"{name}_leak"] = weights[slope] / weights[f"{name}_scale"]
    return [
        helper.make_node("Relu", [source], [f"{name}_positive"]),
        helper.make_node("Mul", [source, f"{name}_leak"], [f"{name}_line"]),
        helper.make_node("Add", [f"{name}_positive", f"{name}_line"], [f"{name}_bent"]),
        helper.make_node("Mul", [f"{name}_bent", f"{name}_scale"], [name]),
    ]


def _absorb(scaling: onnx.NodeProto, convolution: onnx.NodeProto, weights: Weights) -> None:
    """Fold a per-channel scale into the following convolution, which saves one operation."""
    convolution.input[0], scale = scaling.input
    kernels = weights[convolution.input[1]]
    depthwise = kernels.shape[1] == 1
    shape = (-1, 1, 1, 1) if depthwise else (1, -1, 1, 1)
    weights[convolution.input[1]] = kernels * weights[scale].reshape(shape)
