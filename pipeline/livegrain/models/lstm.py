"""Scoring with C&T-LSTM's networks (Tables IV and V of the paper), from a bundle's arrays."""

import numpy as np

from livegrain.messages import Floats
from livegrain.models.bundle import Arrays
from livegrain.models.runtime import Graph, start_session

# A bundle has torch's order: input, forget, cell, output. ONNX wants input, output, forget, cell.
_GATES = [0, 3, 1, 2]


class LstmScorer:
    """Raises `LookupError` or `ValueError` if the arrays, or the windows, do not fit together."""

    def __init__(self, arrays: Arrays) -> None:
        unused = {name: array.astype(np.float32) for name, array in arrays.items()}
        values = len(unused["mean"])
        self._mean = _pop(unused, "mean", values)
        self._deviation = _pop(unused, "deviation", values)
        graph = Graph()
        x, units = _layers(graph, unused, "steps", values)
        last = "head.2" if "head.2.weight" in unused else "head.0"
        if last != "head.0":
            x = graph.op("Relu", _dense(graph, unused, "head.0", x, units, units))
        logits = _dense(graph, unused, last, x, units, 2)
        if unused:
            raise ValueError(f"the network has no place for {min(unused)}")
        inputs = {"steps": ("frames", "batch", values)}
        self._session = start_session(graph.serialize("ct-lstm", inputs, [logits]))

    def __call__(self, windows: Floats) -> Floats:
        steps = np.asarray((windows.swapaxes(0, 1) - self._mean) / self._deviation, np.float32)
        (logits,) = self._session.run(None, {"steps": steps})
        scores = logits[:, 1] - logits[:, 0]
        # The runtime's gates turn NaN into a number, which could pass for live.
        scores[np.isnan(steps).any(axis=(0, 2))] = np.nan
        return scores


def _pop(unused: dict[str, Floats], name: str, *shape: int) -> Floats:
    array = unused.pop(name)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite numbers in the shape {shape}")
    return array


def _layers(graph: Graph, unused: dict[str, Floats], x: str, inputs: int) -> tuple[str, int]:
    """From (frames, batch, inputs) to the last step's (batch, units), and the units."""

    def gates(name: str, *columns: int) -> Floats:
        rows = _pop(unused, f"layers.{layer}.{name}_l0", 4 * units, *columns)
        return rows.reshape(4, -1)[_GATES].reshape(1, *rows.shape)

    for layer in range(sum(name.endswith("weight_hh_l0") for name in unused)):
        units = unused[f"layers.{layer}.weight_hh_l0"].shape[1]
        weights = gates("weight_ih", inputs), gates("weight_hh", units)
        biases = np.hstack([gates("bias_ih"), gates("bias_hh")])
        x = graph.op("LSTM", x, *weights, biases, hidden_size=units)
        x, inputs = graph.op("Squeeze", x, np.array([1], np.int64)), units
    return graph.op("Gather", x, np.array(-1, np.int64)), inputs


def _dense(
    graph: Graph, unused: dict[str, Floats], name: str, x: str, inputs: int, outputs: int
) -> str:
    weight = _pop(unused, f"{name}.weight", outputs, inputs)
    return graph.op("Gemm", x, weight, _pop(unused, f"{name}.bias", outputs), transB=1)
