"""The frozen network that turns a picture into an embedding."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy

from livegrain.messages import Floats, Image
from livegrain.models.dinov2 import PATCH_PX, WIDTH, build_stage
from livegrain.models.hub import fetch
from livegrain.models.runtime import start_session
from livegrain.spec import PictureSpec

REPO = "facebook/dinov2-small"
FILENAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"


def backbone_path(folder: Path | None = None) -> Path:
    """The checked weights, downloaded if need be. Raises `SetupError` if they cannot be had."""
    return fetch(REPO, FILENAME, SHA256, folder)


def part_values(spec: PictureSpec) -> int:
    """The length of an embedding's part from one layer."""
    return len(_pooling(spec)) * WIDTH


def embedding_values(spec: PictureSpec) -> int:
    return len(spec.layers) * part_values(spec)


class Backbone:
    """An embedding holds the pooled tokens of each of the spec's layers."""

    def __init__(self, spec: PictureSpec, folder: Path | None = None) -> None:
        weights = safetensors.numpy.load_file(backbone_path(folder))
        pooling = _pooling(spec)
        self._stages = [
            start_session(build_stage(weights, spec.size_px, range(*span), pooling))
            for span in pairwise((0, *spec.layers))
        ]

    def __call__(self, picture: Image) -> Floats:
        """I420 (size_px * 3 / 2, size_px) to float32 (values,)."""
        return np.concatenate(list(self.parts(picture)))

    def parts(self, picture: Image) -> Iterator[Floats]:
        """The embedding a layer at a time, each computed only when it is asked for."""
        # No batch: it would share its 8-bit scale, and sessions would sway each other.
        x = cv2.cvtColor(picture, cv2.COLOR_YUV2RGB_I420).astype(np.float32)
        for stage in self._stages:
            x, pooled = stage.run(None, {"x": x})
            yield pooled.ravel()


@lru_cache(maxsize=4)
def load_backbone(spec: PictureSpec, folder: Path | None) -> Backbone:
    """Shared within a process, so that every fold of a cross-validation uses one copy."""
    return Backbone(spec, folder)


def embedded(
    pictures: Mapping[str, Image], specs: Iterable[PictureSpec], folder: Path | None
) -> dict[str, Floats]:
    return {s.name: load_backbone(s, folder)(pictures[s.name]) for s in specs if pictures}


def _pooling(spec: PictureSpec) -> Floats:
    """(pools, tokens), each row summing to 1. The class token is the first.

    The middle holds the face, and the surround any hand, bezel or paper edge. One mean of all
    patches would let the larger part drown the smaller.
    """
    grid = spec.size_px // PATCH_PX
    if spec.pooling == "class":
        return np.eye(1, 1 + grid * grid, dtype=np.float32)
    margin = grid // 4
    middle = np.pad(np.ones((grid - 2 * margin,) * 2), margin).ravel()
    rows = np.zeros((2, 1 + grid * grid), np.float32)
    rows[:, 1:] = middle, 1 - middle
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
