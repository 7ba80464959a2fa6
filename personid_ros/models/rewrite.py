"""Rewrites the published models into graphs that onnxruntime runs right and fast."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = dict[str, NDArray[Any]]

_RUNTIME_OWN = "com.microsoft"  # the domain of onnxruntime's own operators
_WIDE = 256  # input channels; with fewer, quantising costs about what it saves
_LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which larger weights could overflow


def one_head(path: Path) -> bytes:
    """Let YuNet take any multiple of 32, and merge its twelve outputs into one.

    That has a row for each cell of each stride in turn: two logits, a box and five landmarks.
    """
    graph = onnx.load(path).graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}
    nodes, levels = list(graph.node), []
    for stride in (8, 16, 32):
        names = [f"{head}_{stride}" for head in ("cls", "obj", "bbox", "kps")]
        chains = [_last_convolutions(name, makers) for name in names]
        source = chains[0][0].input[0]
        for depth, layer in enumerate(zip(*chains, strict=True)):
            merged = f"head_{stride}_{depth}"
            nodes.append(_side_by_side(layer, source, merged, weights, depthwise=bool(depth)))
            source = merged
        levels.append(f"rows_{stride}")
        nodes += [
            helper.make_node("Transpose", [source], [f"cells_{stride}"], perm=[0, 2, 3, 1]),
            helper.make_node("Flatten", [f"cells_{stride}"], levels[-1:], axis=3),
        ]
    nodes.append(helper.make_node("Concat", levels, ["rows"], axis=0))
    image = _floats(graph.input[0].name, [1, 3, "height", "width"])
    return _serialised(nodes, weights, image, [_floats("rows", ["cells", 16])], opset=11)


def one_chunk(path: Path) -> bytes:
    """Rebuild Silero for single chunks at 16 kHz, as matrix products without any branches.

    The input is the LSTM's two states, 64 samples of context and the chunk. The outputs are the
    probability of speech and the new states.
    """
    (choice,) = (node for node in onnx.load(path).graph.node if node.op_type == "If")
    own = {
        node.output[0].rpartition("__")[2]: numpy_helper.to_array(node.attribute[0].t)
        for node in helper.get_node_attr_value(choice, "then_branch").node
        if node.op_type == "Constant"
    }
    nodes: list[onnx.NodeProto] = []
    weights: Weights = {}

    def apply(operator: str, *inputs: str | NDArray[Any], **settings: Any) -> str:
        name = f"step_{len(nodes)}"
        names = [one if isinstance(one, str) else f"{name}_{n}" for n, one in enumerate(inputs)]
        weights.update(
            (n, one) for n, one in zip(names, inputs, strict=True) if not isinstance(one, str)
        )
        nodes.append(helper.make_node(operator, names, [name], **settings))
        return name

    def dense(rows: str, kernels: NDArray[Any], biases: NDArray[Any]) -> str:
        return apply("Gemm", rows, kernels.T.reshape(-1, len(kernels)), biases)

    padded = np.pad(np.arange(256, 832), (0, 64), "reflect")
    frames = apply("Gather", "input", sliding_window_view(padded, 256)[::128])
    spectra = apply("MatMul", frames, own["stft.forward_basis_buffer"][:, 0].T)
    parts = apply("Reshape", spectra, np.array([4, 2, -1]))
    rows, count = apply("ReduceL2", parts, axes=[1], keepdims=0), 4
    for layer, stride in enumerate((1, 2, 2, 1)):
        taps = sliding_window_view(np.arange(count + 2), 3)[::stride]
        rows = apply("Flatten", apply("Gather", apply("Pad", rows, np.array([1, 0, 1, 0])), taps))
        name, count = f"encoder.{layer}.reparam_conv", len(taps)
        rows = apply("Relu", dense(rows, own[f"{name}.weight"], own[f"{name}.bias"]))

    def reordered(name: str) -> NDArray[Any]:  # from PyTorch's order of gates to ONNX's
        gates = np.split(own[f"decoder.rnn.{name}"], 4)
        return np.concatenate([gates[n] for n in (0, 3, 1, 2)])[None]

    biases = np.hstack([reordered("bias_ih"), reordered("bias_hh")])
    states = [apply("Gather", "input", one) for one in np.arange(256).reshape(2, 1, 1, -1)]
    step = apply("Unsqueeze", rows, np.array([0]))
    learnt = reordered("weight_ih"), reordered("weight_hh"), biases
    apply("LSTM", step, *learnt, "", *states, hidden_size=128)
    nodes[-1].output.extend(["hidden", "cell"])
    rows = apply("Relu", apply("Flatten", "hidden"))
    logit = dense(rows, own["decoder.decoder.2.weight"], own["decoder.decoder.2.bias"])
    results = [_floats(apply("Sigmoid", logit), [1, 1])]
    results += [_floats(name, [1, 1, 128]) for name in ("hidden", "cell")]
    return _serialised(nodes, weights, _floats("input", [832]), results)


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


def with_hidden_layers(path: Path) -> bytes:
    """CAM++ with `true_averages`, which also outputs what its first two dense blocks give."""
    model = onnx.load_from_string(true_averages(path))
    for block in (1, 2):
        name = f"/xvector/transit{block}/linear/Conv_output_0"
        model.graph.output.append(_floats(name, ["batch", f"channels{block}", "frames"]))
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
    return _serialised(nodes, weights, graph.input[0], graph.output)


def int8_products(path: Path) -> bytes:
    """As `plain_floats`, but multiply SFace's wide pointwise layers and its last one in int8.

    Activations are quantised as they come, so no calibration images are needed.
    """
    graph = onnx.load_from_string(plain_floats(path)).graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.op_type == "Gemm":
            matrix, biases = (weights[name] for name in node.input[1:])
            nodes.append(_int8_product(node.input[0], node.output[0], matrix, biases, weights))
        elif node.op_type == "Conv" and weights[node.input[1]].shape[1] >= _WIDE:
            _equalise(node, makers, weights)
            nodes += _int8_pointwise(node, weights)
        else:
            nodes.append(node)
    return _serialised(nodes, weights, graph.input[0], graph.output)


def _floats(name: str, shape: list[int | str]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


def _serialised(
    nodes: list[onnx.NodeProto],
    weights: Weights,
    source: onnx.ValueInfoProto,
    results: Sequence[onnx.ValueInfoProto],
    opset: int = 17,
) -> bytes:
    """A model of the nodes and weights that the `results` depend on."""
    used, kept = {one.name for one in results}, []
    for node in reversed(nodes):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    tensors = [numpy_helper.from_array(weights[name], name) for name in weights if name in used]
    graph = helper.make_graph(kept[::-1], "rewritten", [source], results, tensors)
    opsets = [helper.make_opsetid("", opset)]
    opsets += [helper.make_opsetid(domain, 1) for domain in {node.domain for node in kept} - {""}]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def _last_convolutions(output: str, makers: dict[str, onnx.NodeProto]) -> list[onnx.NodeProto]:
    """The pointwise and the depthwise convolution that make one of YuNet's heads."""
    node = makers[output]
    while node.op_type != "Conv":
        node = makers[node.input[0]]
    return [makers[node.input[0]], node]


def _side_by_side(
    layer: Sequence[onnx.NodeProto], source: str, name: str, weights: Weights, *, depthwise: bool
) -> onnx.NodeProto:
    """One convolution with the channels of several, which fill a vector register together."""
    inputs = [source, f"{name}_kernels", f"{name}_biases"]
    for index in (1, 2):
        weights[inputs[index]] = np.concatenate([weights[node.input[index]] for node in layer])
    settings = {one.name: helper.get_attribute_value(one) for one in layer[0].attribute}
    settings["group"] = len(weights[inputs[1]]) if depthwise else 1
    return helper.make_node("Conv", inputs, [name], **settings)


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


def _equalise(
    convolution: onnx.NodeProto, makers: dict[str, onnx.NodeProto], weights: Weights
) -> None:
    """Even out the ranges of the input channels, which share one scale once they are quantised.

    The batch normalisation before the PReLU gives each range, and takes the correction.
    """
    source, leak = makers[makers[convolution.input[0]].input[1]].input
    gain, offset = makers[source].input[1:3]
    ends = weights[offset] + np.array([[-3], [3]], np.float32) * weights[gain]
    reach = np.abs(np.maximum(ends, 0) + weights[leak].ravel() * ends).max(axis=0)
    kernels = weights[convolution.input[1]]
    relative = kernels / np.abs(kernels).max(axis=1, keepdims=True)
    scale = np.sqrt(reach / relative.std(axis=0).ravel())  # the weights bear half of the spread
    weights[gain], weights[offset] = weights[gain] / scale, weights[offset] / scale
    weights[convolution.input[1]] = kernels * scale[:, None, None]


def _int8_pointwise(convolution: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    (source, kernels), (name,) = convolution.input, convolution.output
    matrix = weights[kernels][:, :, 0, 0]
    count = len(matrix)
    weights[f"{name}_ones"] = np.ones((count, 1, 1, 1), np.float32)
    return [
        helper.make_node("Transpose", [source], [f"{name}_in"], perm=[0, 2, 3, 1]),
        _int8_product(f"{name}_in", f"{name}_out", matrix, np.zeros(count, np.float32), weights),
        helper.make_node("Transpose", [f"{name}_out"], [f"{name}_planes"], perm=[0, 3, 1, 2]),
        # Only a convolution takes onnxruntime back to its blocked memory layout.
        helper.make_node("Conv", [f"{name}_planes", f"{name}_ones"], [name], group=count),
    ]


def _int8_product(
    source: str, name: str, matrix: NDArray[Any], biases: NDArray[Any], weights: Weights
) -> onnx.NodeProto:
    """Multiply by `matrix`, which has a row for each output."""
    scales = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT
    weights[f"{name}_matrix"] = np.round(matrix.T / scales).astype(np.int8)
    weights[f"{name}_scales"], weights[f"{name}_biases"] = scales, biases
    inputs = [source, f"{name}_matrix", f"{name}_scales", "", f"{name}_biases"]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [name], domain=_RUNTIME_OWN)
