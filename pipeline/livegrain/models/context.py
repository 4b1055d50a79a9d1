"""The context scorer: a linear head on the backbone's embedding of a wide crop."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegrain.errors import InputError
from livegrain.messages import Floats
from livegrain.models.backbone import Backbone, embedding_values
from livegrain.models.bundle import Arrays
from livegrain.spec import ContextSpec


@lru_cache(maxsize=2)
def load_embedder(spec: ContextSpec, backbone_dir: Path | None) -> Backbone:
    """Shared within a process, so that every fold of a cross-validation uses one copy."""
    return Backbone(spec, backbone_dir)


class ContextScorer:
    """`arrays` holds `weight` (values,) and `bias` (1,)."""

    def __init__(self, spec: ContextSpec, arrays: Arrays, backbone_dir: Path | None = None) -> None:
        shapes = {name: array.shape for name, array in arrays.items()}
        if shapes != {"weight": (embedding_values(spec),), "bias": (1,)}:
            raise InputError("the model's context head does not fit its backbone; train it again")
        self._weight, self._bias = arrays["weight"], arrays["bias"]
        self._embed = load_embedder(spec, backbone_dir)

    def score(self, crops: Sequence[NDArray[Any]]) -> Floats:
        """Wide RGB crops, or the 1-D embeddings that training keeps of them, to (batch,)."""
        embeddings = (crop if crop.ndim == 1 else self._embed([crop])[0] for crop in crops)
        sums = [(embedding * self._weight).sum() for embedding in embeddings]
        return np.array(sums + self._bias, np.float32)
