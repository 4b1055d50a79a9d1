"""How far the head is turned, measured so that tilting a flat picture does not count."""

import math

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.mesh import FaceMesh
from livegrain.messages import Floats, Pose
from livegrain.video import Frame

# Points of the mesh that lie near one plane, and their places on it, in outer-eye-corner widths.
_PLANE = {
    33: (-0.5, 0.0),
    263: (0.5, 0.0),
    133: (-0.21, 0.01),
    362: (0.21, 0.01),
    61: (-0.28, 0.79),
    291: (0.28, 0.79),
}
_NOSE = [1, 4, 5]
_NOSE_DEPTH = 0.40
_SIDES = ([234, 93, 127], [454, 323, 356])
_BATCH_S = 0.12
_FORGET_S = 0.5


class PoseReader:
    """One session's poses, in small batches."""

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._landmarks: Floats | None = None
        self._read_s = -math.inf
        self._batch: list[Pose] = []

    def read(self, frame: Frame, box: Box) -> tuple[Pose, ...]:
        """A batch when one is full, and otherwise nothing."""
        if frame.arrived_s - self._read_s > _FORGET_S:
            self._landmarks, self._batch = None, []
        self._read_s = frame.arrived_s
        self._landmarks = self._mesh.landmarks(frame, box, self._landmarks)
        if self._landmarks is not None:
            self._batch.append(Pose(frame.arrived_s, yaw_deg(self._landmarks)))
        if not self._batch or frame.arrived_s - self._batch[0].at_s < _BATCH_S:
            return ()
        batch, self._batch = tuple(self._batch), []
        return batch


def yaw_deg(landmarks: Floats) -> float:
    """Positive for a turn to the person's own left, in an unmirrored picture.

    A turn moves the nose across the plane of the eyes and mouth. In a photo the nose lies in that
    plane, and stays put however the photo is held. The mesh's own depth must agree.
    """
    plane, _ = cv2.findHomography(landmarks[list(_PLANE), :2], np.array(list(_PLANE.values())))
    if plane is None:
        return 0.0
    x, _, scale = plane @ (*landmarks[_NOSE, :2].mean(axis=0), 1)
    by_parallax = math.degrees(math.atan(x / scale / _NOSE_DEPTH))
    dx, dy, dz = landmarks[_SIDES[1]].mean(axis=0) - landmarks[_SIDES[0]].mean(axis=0)
    by_depth = math.degrees(math.atan2(dz, math.hypot(dx, dy)))
    return sorted((by_parallax, by_depth, 0.0))[1]
