"""DINOv2-small (Oquab et al., 2023) as an int8 ONNX graph, written straight from its weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from retrieval.vision.features import DEPTHS, TOKEN_WIDTH

Floats = NDArray[np.float32]

LAYERS = 12
HEADS = 6
TOKEN_PIXELS = 14
TRAINED_SIDE = 37
PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
PIXEL_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)

# The domain of ONNX Runtime's fused operators.
FUSED = "com.microsoft"


def build(weights: Path, pixels: int) -> bytes:
    """A model from `pixels`, uint8 (pixels, pixels, 3), to `tokens`, (depths, 1 + patches, 384)."""
    graph = _Graph(load_file(weights))
    tokens = graph.embed("pixels", pixels // TOKEN_PIXELS)
    earlier = []
    for layer in range(LAYERS):
        if layer in DEPTHS:
            earlier.append(graph.normalise(tokens, np.ones(TOKEN_WIDTH, np.float32)))
        tokens = graph.add("Add", tokens, graph.attend(tokens, f"encoder.layer.{layer}"))
        tokens = graph.add("Add", tokens, graph.feed_forward(tokens, f"encoder.layer.{layer}"))
    last = graph.normalise(tokens, *graph.parameters("layernorm"))
    graph.nodes.append(helper.make_node("Concat", [*earlier, last], ["tokens"], axis=0))
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "dinov2-small",
            [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [pixels, pixels, 3])],
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, None)],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    return model.SerializeToString()


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Round (inputs, outputs) weights to int8 with a scale per output, safely for any processor.

    Without VNNI, x86 multiplies two neighbouring inputs (0 to 255) by their weights and adds the
    products in 16 bits, saturating. Bounding each such pair's sum by 128 rules that out, and keeps
    more precision than the usual remedy of halving every weight's range.
    """
    largest = np.maximum(abs(weight).max(axis=0), abs(weight[::2] + weight[1::2]).max(axis=0))
    scale = largest / 127
    return np.rint(weight / scale).astype(np.int8), scale


@dataclass(frozen=True)
class _Linear:
    """x @ weight + bias."""

    weight: Floats
    bias: Floats

    def after(self, scale: Floats, shift: Floats) -> "_Linear":
        """This layer applied to x * scale + shift."""
        return _Linear(self.weight * scale[:, None], self.bias + shift @ self.weight)

    def times(self, scale: Floats) -> "_Linear":
        return _Linear(self.weight * scale, self.bias * scale)


class _Graph:
    """Collects nodes. Methods take and return the names of tensors."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, *names: str) -> _Linear:
        """The named layers, side by side."""
        weights, biases = zip(*map(self.parameters, names), strict=True)
        return _Linear(np.concatenate(weights).T, np.concatenate(biases))

    def embed(self, pixels: str, side: int) -> str:
        kernel, bias = self.parameters("embeddings.patch_embeddings.projection")
        layer = _Linear(kernel.transpose(2, 3, 1, 0).reshape(-1, TOKEN_WIDTH), bias).after(
            scale=np.tile(1 / PIXEL_DEVIATION, TOKEN_PIXELS**2),
            shift=np.tile(-PIXEL_MEAN / PIXEL_DEVIATION, TOKEN_PIXELS**2),
        )
        tiles = self.add("Reshape", pixels, np.array([side, TOKEN_PIXELS, side, TOKEN_PIXELS * 3]))
        tiles = self.add("Transpose", tiles, perm=[0, 2, 1, 3])
        tiles = self.add("Reshape", tiles, np.array([1, side * side, -1]))
        tokens = self.add("MatMul", self.add("Cast", tiles, to=TensorProto.FLOAT), layer.weight)

        positions = self.weights["embeddings.position_embeddings"]
        trained = (positions[0, 1:] + layer.bias).T.reshape(1, -1, TRAINED_SIDE, TRAINED_SIDE)
        size = np.array([1, TOKEN_WIDTH, side, side])
        resized = self.add("Resize", trained, "", "", size, mode="cubic")
        resized = self.add("Reshape", resized, np.array([1, TOKEN_WIDTH, -1]))
        tokens = self.add("Add", tokens, self.add("Transpose", resized, perm=[0, 2, 1]))
        class_token = self.weights["embeddings.cls_token"] + positions[:, :1]
        return self.add("Concat", class_token, tokens, axis=1)

    def attend(self, tokens: str, block: str) -> str:
        parts = (f"{block}.attention.attention.{part}" for part in ("query", "key", "value"))
        tokens, layer = self.normalise_for(tokens, f"{block}.norm1", self.linear(*parts))
        rounded, step, zero = (f"{tokens}_{part}" for part in ("rounded", "step", "zero"))
        self.nodes.append(
            helper.make_node("DynamicQuantizeLinear", [tokens], [rounded, step, zero])
        )
        weight, scale = quantise(layer.weight)
        inputs = (rounded, weight, layer.bias, step, scale, "", zero)
        mixed = self.add("QAttention", *inputs, num_heads=HEADS, domain=FUSED)
        output = self.linear(f"{block}.attention.output.dense")
        return self.multiply(mixed, output.times(self.weights[f"{block}.layer_scale1.lambda1"]))

    def feed_forward(self, tokens: str, block: str) -> str:
        widening = self.normalise_for(tokens, f"{block}.norm2", self.linear(f"{block}.mlp.fc1"))
        hidden = self.add("FastGelu", self.multiply(*widening), domain=FUSED)
        output = self.linear(f"{block}.mlp.fc2")
        return self.multiply(hidden, output.times(self.weights[f"{block}.layer_scale2.lambda1"]))

    def multiply(self, tokens: str, layer: _Linear) -> str:
        inputs = (tokens, *quantise(layer.weight), "", layer.bias)
        return self.add("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def normalise(self, tokens: str, *gain_and_shift: Floats) -> str:
        return self.add("LayerNormalization", tokens, *gain_and_shift, epsilon=1e-6)

    def normalise_for(self, tokens: str, norm: str, layer: _Linear) -> tuple[str, _Linear]:
        """Normalise, and move half of the gain into the next layer.

        A few channels have a large gain. Shared between activations and weights, it costs
        the least precision in either.
        """
        gain, shift = self.parameters(norm)
        kept = (np.sqrt(abs(gain)) + 1e-4).astype(np.float32)
        return self.normalise(tokens, kept), layer.after((gain / kept).astype(np.float32), shift)
