"""The face in a reference photo."""

import io

from livegrain.errors import InputError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.portrait import portrait
from livegrain.faces.track.other_faces import other_faces_of
from livegrain.messages import Image
from livegrain.video import Frame
from livegrain.video.stills import read_still

MAX_PHOTO_BYTES = 10 * 2**20
_PHOTO_PX = 1600
_MIN_PHOTO_FACE_PX = 40


def reference_portrait(data: bytes, detector: FaceDetector, name: str = "reference photo") -> Image:
    """The one face in a JPEG, PNG or WebP file. Raises InputError, starting with `name`."""
    if len(data) > MAX_PHOTO_BYTES:
        raise InputError(f"{name}: the file is over {MAX_PHOTO_BYTES // 2**20} MiB; scale it down")
    frame = Frame.from_rgb(read_still(io.BytesIO(data), name, _PHOTO_PX))
    faces = detector.detect(frame)
    if not faces:
        raise InputError(f"{name}: no face was found; use an upright photo of one face")
    box = faces[0].box
    if other_faces := other_faces_of(box, faces):
        raise InputError(f"{name}: {len(other_faces) + 1} faces were found; crop the photo to one")
    landmarks = detector.mesh.landmarks(frame, box)
    if landmarks is None or box.side < _MIN_PHOTO_FACE_PX:
        raise InputError(f"{name}: the face is too small or unclear; use a closer, frontal photo")
    return portrait(frame, box, landmarks)
