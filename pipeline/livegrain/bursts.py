"""The messages that carry a face through the pipeline, half a window at a time."""

from typing import Any

import msgspec
from numpy.typing import NDArray

from livegrain.messages import FaceStatus, Poses, Stamp


class Burst(msgspec.Struct, frozen=True):
    """Consecutive frames of one face. Bursts `index - 1` and `index` of an epoch are a window."""

    stamp: Stamp
    index: int
    # From ingest, I420 crops: uint8 (frames, px * 3 / 2, px).
    # From an LBP worker, their vectors: float32 (frames, values).
    frames: NDArray[Any]
    context: NDArray[Any] | None = None  # the wide crop, when one is due: uint8 RGB (px, px, 3)
    context_index: int | None = None  # the newest burst of this epoch with one, this one included
    portrait: NDArray[Any] | None = None  # the aligned face, when wanted: uint8 RGB (112, 112, 3)
    routine: bool = False  # the wide crop is due to its age alone: no doubt, and no change


Observation = Burst | FaceStatus | Poses
