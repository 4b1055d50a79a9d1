"""The messages that carry a face through the pipeline, half a window at a time."""

import msgspec

from livegrain.messages import FaceStatus, Floats, Image, Poses, Stamp


class Burst(msgspec.Struct, frozen=True, kw_only=True):
    """Consecutive frames of one face. Bursts `index - 1` and `index` of an epoch are a window."""

    stamp: Stamp
    index: int
    # When they are due, a crop for each of the model's picture scorers: I420 (px * 3 / 2, px).
    pictures: dict[str, Image] = {}
    pictures_index: int | None = None  # the epoch's newest burst with pictures, this one included
    portrait: Image | None = None  # the aligned face, when wanted: RGB (112, 112, 3)
    routine: bool = False  # the pictures are due to their age alone: no doubt, and no change
    changed: bool = False  # the face departs from the session's baseline


class CropBurst(Burst, frozen=True, kw_only=True):
    """As ingest sends it."""

    frames: Image  # I420 crops of the face: (frames, px * 3 / 2, px)


class VectorBurst(Burst, frozen=True, kw_only=True):
    """As an LBP worker sends it."""

    vectors: Floats  # (frames, values)
    embeddings: dict[str, Floats] = {}  # what training keeps in place of `pictures`


Observation = CropBurst | FaceStatus | Poses
Measured = VectorBurst | FaceStatus | Poses
