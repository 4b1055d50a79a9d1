"""DINOv2-small (Oquab et al. 2023) as 8-bit ONNX graphs, built from its published weights.

Building takes a fraction of a second, so no converted copy is stored that could go stale.
"""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from livegrain.messages import Floats
from livegrain.models.runtime import RUNTIME_OPS, Graph

PATCH_PX = 14
WIDTH = 384
_HEADS = 6
_PRETRAINED_GRID = 37
_PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_PIXEL_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255
# AVX2 adds two products of an activation and a weight in 16 bits. 2 * 255 * 63 fits, so such a
# processor never saturates, and gives the sums that one with VNNI gives.
_MAX_WEIGHT = 63

Weights = Mapping[str, NDArray[Any]]


def build_stage(weights: Weights, size_px: int, layers: range, pooling: Floats) -> bytes:
    """The graph of some layers, counted from 0.

    Its input `x` is float32 RGB (size_px, size_px, 3) in 0-255 for the first stage, and otherwise
    the tokens of the stage before. It gives its own tokens, (1, 1 + patches, 384) with the class
    token first, and `pooling` times those tokens, once each has mean 0 and deviation 1.
    """
    graph, grid = Graph(), size_px // PATCH_PX
    x = "x" if layers.start else _patch_tokens(graph, weights, grid)
    for layer in layers:
        prefix = f"encoder.layer.{layer}."
        own = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
        x = _block(graph, own, x)
    normed = graph.op("LayerNormalization", x, np.ones(WIDTH, np.float32))
    shape = (1, 1 + grid * grid, WIDTH) if layers.start else (size_px, size_px, 3)
    return graph.serialize("dinov2-small", {"x": shape}, [x, graph.op("MatMul", pooling, normed)])


def _patch_tokens(graph: Graph, weights: Weights, grid: int) -> str:
    x = graph.op("Reshape", "x", np.array([grid, PATCH_PX, grid, PATCH_PX * 3], np.int64))
    x = graph.op("Transpose", x, perm=(0, 2, 1, 3))
    x = graph.op("Reshape", x, np.array([1, grid * grid, -1], np.int64))
    x = graph.op("Sub", x, np.tile(_PIXEL_MEAN, PATCH_PX**2))
    kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    x = graph.op("MatMul", x, (kernel / _PIXEL_DEVIATION[:, None]).reshape(-1, WIDTH))

    positions = weights["embeddings.position_embeddings"][0]
    square = positions[1:].reshape(_PRETRAINED_GRID, _PRETRAINED_GRID, WIDTH)
    resized = cv2.resize(square, (grid, grid), interpolation=cv2.INTER_CUBIC).reshape(-1, WIDTH)
    x = graph.op("Add", x, resized + weights["embeddings.patch_embeddings.projection.bias"])
    return graph.op("Concat", weights["embeddings.cls_token"] + positions[0], x, axis=1)


def _block(graph: Graph, weights: Weights, x: str) -> str:
    def pair(name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def add_back(x: str, branch: str, name: str, gain: NDArray[Any]) -> str:
        weight, bias = pair(name)
        return graph.op("Add", x, _linear(graph, branch, weight * gain[:, None], bias * gain))

    parts = [pair(f"attention.attention.{part}") for part in ("query", "key", "value")]
    normed = graph.op("LayerNormalization", x, *pair("norm1"), epsilon=1e-6)
    packed = _linear(graph, normed, *map(np.concatenate, zip(*parts, strict=True)))
    split = graph.ops(3, "Split", packed, axis=2)
    attended = graph.op("MultiHeadAttention", *split, num_heads=_HEADS, domain=RUNTIME_OPS)
    x = add_back(x, attended, "attention.output.dense", weights["layer_scale1.lambda1"])

    normed = graph.op("LayerNormalization", x, *pair("norm2"), epsilon=1e-6)
    hidden = graph.op("Gelu", _linear(graph, normed, *pair("mlp.fc1")), domain=RUNTIME_OPS)
    return add_back(x, hidden, "mlp.fc2", weights["layer_scale2.lambda1"])


def _linear(graph: Graph, x: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
    """`weight` is (outputs, inputs). Each row has its own scale, as has each picture."""
    scale = (np.abs(weight).max(axis=1) / _MAX_WEIGHT).astype(np.float32)
    whole = np.round(weight / scale[:, None]).astype(np.int8).T
    return graph.op("DynamicQuantizeMatMul", x, whole, scale, "", bias, domain=RUNTIME_OPS)
