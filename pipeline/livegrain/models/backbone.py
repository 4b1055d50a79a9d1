"""The frozen network that turns a wide crop into an embedding."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.numpy

from livegrain.messages import Floats, Image
from livegrain.models.dinov2 import PATCH_PX, WIDTH, build_stage
from livegrain.models.hub import fetch
from livegrain.models.runtime import start_session
from livegrain.spec import ContextSpec

REPO = "facebook/dinov2-small"
FILENAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_POOLS = 2
PART_VALUES = _POOLS * WIDTH  # of an embedding, from each layer


def backbone_path(folder: Path | None = None) -> Path:
    """The checked weights, downloaded if need be. Raises `SetupError` if they cannot be had."""
    return fetch(REPO, FILENAME, SHA256, folder)


def embedding_values(spec: ContextSpec) -> int:
    return len(spec.layers) * PART_VALUES


class Backbone:
    """For each of the spec's layers: the mean token of the middle, and that of the surround.

    The middle holds the face, and the surround any hand, bezel or paper edge. One mean of all
    patches would let the larger part drown the smaller.
    """

    def __init__(self, spec: ContextSpec, folder: Path | None = None) -> None:
        weights = safetensors.numpy.load_file(backbone_path(folder))
        pooling = _pooling(spec.size_px // PATCH_PX)
        self._stages = [
            start_session(build_stage(weights, spec.size_px, range(*span), pooling))
            for span in pairwise((0, *spec.layers))
        ]

    def __call__(self, crops: Sequence[Image]) -> Floats:
        """uint8 RGB crops (size_px, size_px, 3) to float32 (crops, values)."""
        embeddings = np.array([list(self.parts(crop)) for crop in crops], np.float32)
        return embeddings.reshape(len(crops), len(self._stages) * PART_VALUES)

    def parts(self, crop: Image) -> Iterator[Floats]:
        """The embedding a layer at a time, each computed only when it is asked for."""
        # No batch: it would share its 8-bit scale, and sessions would sway each other.
        x = crop.astype(np.float32)
        for stage in self._stages:
            x, pooled = stage.run(None, {"x": x})
            yield pooled.ravel()


def _pooling(grid: int) -> Floats:
    """(pools, tokens), each row summing to 1. The class token, which is first, is left out."""
    margin = grid // 4
    middle = np.pad(np.ones((grid - 2 * margin,) * 2), margin).ravel()
    rows = np.zeros((_POOLS, 1 + grid * grid), np.float32)
    rows[:, 1:] = middle, 1 - middle
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
