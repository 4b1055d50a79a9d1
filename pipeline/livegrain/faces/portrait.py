"""Faces aligned as SFace expects them, from a stream or from a reference photo."""

import io
from typing import cast

import cv2
import numpy as np

from livegrain.errors import InputError
from livegrain.faces.box import Box
from livegrain.faces.crop import rectangle_in, resample
from livegrain.faces.detector import FaceDetector
from livegrain.faces.mesh import FaceMesh
from livegrain.faces.pose import yaw_deg
from livegrain.faces.rivals import rivals_of
from livegrain.messages import Floats, Image
from livegrain.video import Frame
from livegrain.video.stills import read_still

PORTRAIT_PX = 112
MAX_PHOTO_BYTES = 10 * 2**20
_PHOTO_PX = 1600
_MIN_PHOTO_FACE_PX = 40
_MAX_YAW_DEG = 30.0

# The eyes, the nose tip and the corners of the mouth: in the mesh, and in ArcFace's template.
_MESH_POINTS = ((33, 133), (362, 263), (4,), (61,), (291,))
_TEMPLATE = np.array(
    [38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j]
)


def portrait(frame: Frame, box: Box, landmarks: Floats) -> Image:
    """uint8 RGB (112, 112, 3), from the face's mesh."""
    region = rectangle_in(frame, box.scaled(2.0))
    # The warp does not filter, so the face is first brought near its final size.
    shrink = min(1.0, PORTRAIT_PX / box.side)
    width, height = (max(2, 2 * round(side * shrink / 2)) for side in region[2:])
    points = np.array([landmarks[list(group), :2].mean(axis=0) for group in _MESH_POINTS])
    points = (points - region[:2]) * (width / region.width, height / region.height) - 0.5
    # Over complex numbers, the best similarity transform is a least-squares line.
    turn, shift = np.polyfit(points @ (1, 1j), _TEMPLATE, 1)
    warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    rgb = resample(frame, region, width, height).rgb()
    return cast(Image, cv2.warpAffine(rgb, warp, (PORTRAIT_PX, PORTRAIT_PX)))


def frontal_portrait(frame: Frame, box: Box, mesh: FaceMesh) -> Image | None:
    """None for a face that is turned too far to be matched fairly."""
    landmarks = mesh.landmarks(frame, box)
    if landmarks is None or abs(yaw_deg(landmarks)) > _MAX_YAW_DEG:
        return None
    return portrait(frame, box, landmarks)


def reference_portrait(data: bytes, detector: FaceDetector, name: str = "reference photo") -> Image:
    """The one face in a JPEG, PNG or WebP file. Raises InputError, starting with `name`."""
    if len(data) > MAX_PHOTO_BYTES:
        raise InputError(f"{name}: the file is over {MAX_PHOTO_BYTES // 2**20} MiB; scale it down")
    frame = Frame.from_rgb(read_still(io.BytesIO(data), name, _PHOTO_PX))
    faces = detector.detect(frame)
    if not faces:
        raise InputError(f"{name}: no face was found; use an upright photo of one face")
    box = faces[0].box
    if rivals := rivals_of(box, faces):
        raise InputError(f"{name}: {len(rivals) + 1} faces were found; crop the photo to one")
    landmarks = detector.mesh.landmarks(frame, box)
    if landmarks is None or box.side < _MIN_PHOTO_FACE_PX:
        raise InputError(f"{name}: the face is too small or unclear; use a closer, frontal photo")
    return portrait(frame, box, landmarks)
