"""The face in a reference photo."""

import io
from typing import NamedTuple

import numpy as np

from livegrain.errors import InputError
from livegrain.faces.box import Face
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.portrait import portrait
from livegrain.faces.track.other_faces import other_faces_of
from livegrain.messages import Floats, Image
from livegrain.video import Frame
from livegrain.video.stills import read_still

MAX_PHOTO_BYTES = 10 * 2**20
_PHOTO_PX = 1600
_MIN_PHOTO_FACE_PX = 40


def reference_portrait(data: bytes, detector: FaceDetector, name: str = "reference photo") -> Image:
    """The one face in a JPEG, PNG, WebP or HEIC file. Raises InputError, starting with `name`."""
    if len(data) > MAX_PHOTO_BYTES:
        raise InputError(f"{name}: the file is over {MAX_PHOTO_BYTES // 2**20} MiB; scale it down")
    frame, faces, landmarks = _upright(read_still(io.BytesIO(data), name, _PHOTO_PX), detector)
    # In one turn of four, the detector may see a face in mere scenery. The mesh does not.
    if landmarks is None:
        raise InputError(f"{name}: no face was found; use a clear photo of one face")
    box = faces[0].box
    if other_faces := other_faces_of(box, faces):
        raise InputError(f"{name}: {len(other_faces) + 1} faces were found; crop the photo to one")
    if box.side < _MIN_PHOTO_FACE_PX:
        raise InputError(f"{name}: the face is too small; use a closer, frontal photo")
    return portrait(frame, box, landmarks)


class _View(NamedTuple):
    frame: Frame
    faces: list[Face]
    landmarks: Floats | None  # of the largest


def _upright(rgb: Image, detector: FaceDetector) -> _View:
    """Scans and edited photos often lie sideways or upside down, with no tag to say so.

    The detector and the mesh can both fit a face that is the wrong way up, though less well. So all
    four turns are tried, and the first that works is not taken on trust.
    """

    def view(quarter_turns: int) -> _View:
        frame = Frame.from_rgb(np.rot90(rgb, quarter_turns))
        faces = detector.detect(frame)
        return _View(frame, faces, detector.mesh.landmarks(frame, faces[0].box) if faces else None)

    def clarity(seen: _View) -> tuple[bool, float]:
        return seen.landmarks is not None, seen.faces[0].score if seen.faces else 0.0

    return max(map(view, range(4)), key=clarity)
