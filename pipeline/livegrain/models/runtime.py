"""Builds ONNX graphs from plain arrays, and starts ONNX Runtime on them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from livegrain.messages import Floats

# The domain of the runtime's own operators, beside the standard ones.
RUNTIME_OPS = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds a node, and names its output. An array among the inputs becomes a constant."""
        return self.ops(1, kind, *inputs, **attributes)[0]

    def ops(
        self, count: int, kind: str, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind}{len(self._nodes)}.{number}" for number in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def serialize(
        self, name: str, inputs: Mapping[str, Sequence[int | str]], outputs: Sequence[str]
    ) -> bytes:
        """`inputs` gives each one's shape, with a word for a size that varies. All are float32."""
        described = helper.make_graph(
            self._nodes,
            name,
            [helper.make_tensor_value_info(k, TensorProto.FLOAT, v) for k, v in inputs.items()],
            [helper.make_tensor_value_info(k, TensorProto.FLOAT, None) for k in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)]
        return bytes(
            helper.make_model(described, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name


class Session(Protocol):
    def run(self, outputs: None, inputs: Mapping[str, Floats], /) -> list[Floats]: ...


def start_session(graph: bytes) -> Session:
    """On one thread, because a second would only spin, and with telemetry off."""
    # The runtime reads this once, on import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session: Session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return session
