"""How far the head is turned, measured so that tilting a flat picture does not count."""

import math

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.detect.mesh import FaceMesh
from livegrain.faces.pose.parallax import shows_depth, view_of
from livegrain.messages import Floats, Pose
from livegrain.session.challenge import STEP_S, TURN_DEG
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
_PLACES = np.array(list(_PLANE.values()), np.float32)
_NOSE = [1, 4, 5]
_NOSE_DEPTH = 0.40
_SIDES = ([234, 93, 127], [454, 323, 356])
_BATCH_S = 0.12
_FORGET_S = 0.5
_UNPROVEN_DEG = 6.0
_BEYOND_PHOTOS_DEG = 42.0  # no warped photo reads this high


class PoseReader:
    """One session's poses, in small batches.

    A turn is reported only once its pixels have shown depth, compared with the most frontal view
    so far. Until then a slight one reads as `_UNPROVEN_DEG`, and a wide one as nothing at all.
    """

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._landmarks: Floats | None = None
        self._read_s = -math.inf
        self._batch: list[Pose] = []
        self._frontal: tuple[float, Floats] | None = None  # its yaw and its view
        self._proven_side = 0.0

    def read(self, frame: Frame, box: Box) -> tuple[Pose, ...]:
        """A batch when one is full, and otherwise nothing."""
        if frame.arrived_s - self._read_s > STEP_S:
            self._frontal = None  # it was an earlier challenge's
        if frame.arrived_s - self._read_s > _FORGET_S:
            self._landmarks, self._batch, self._proven_side = None, [], 0.0
        self._read_s = frame.arrived_s
        self._landmarks = self._mesh.landmarks(frame, box, self._landmarks)
        yaw = None if self._landmarks is None else self._proven_yaw(frame, self._landmarks)
        if yaw is not None:
            self._batch.append(Pose(frame.arrived_s, yaw))
        if not self._batch or frame.arrived_s - self._batch[0].at_s < _BATCH_S:
            return ()
        batch, self._batch = tuple(self._batch), []
        return batch

    def _proven_yaw(self, frame: Frame, landmarks: Floats) -> float | None:
        yaw, points = yaw_deg(landmarks), landmarks[list(_PLANE), :2]
        if not self._frontal or abs(yaw) < abs(self._frontal[0]):
            self._frontal = (yaw, view_of(frame, points, _PLACES))
        frontal_deg, frontal = self._frontal
        turn_deg = yaw - frontal_deg
        if abs(turn_deg) <= _UNPROVEN_DEG:
            self._proven_side = 0.0
            return yaw
        side = math.copysign(1, turn_deg)
        if side * yaw >= _BEYOND_PHOTOS_DEG:
            self._proven_side = side
        elif side != self._proven_side:
            solid = shows_depth(frontal, view_of(frame, points, _PLACES), turn_deg)
            self._proven_side = side if solid else 0.0
        if self._proven_side:
            return yaw
        return frontal_deg + side * _UNPROVEN_DEG if abs(turn_deg) < TURN_DEG else None


def yaw_deg(landmarks: Floats) -> float:
    """Positive for a turn to the person's own left, in an unmirrored picture.

    It is the smaller of two readings: the nose's offset from the plane of the eyes and mouth, and
    the difference in depth between the mesh's sides.
    """
    plane, _ = cv2.findHomography(landmarks[list(_PLANE), :2], _PLACES)
    if plane is None:
        return 0.0
    x, _, scale = plane @ (*landmarks[_NOSE, :2].mean(axis=0), 1)
    by_nose = math.degrees(math.atan(x / scale / _NOSE_DEPTH))
    dx, dy, dz = landmarks[_SIDES[1]].mean(axis=0) - landmarks[_SIDES[0]].mean(axis=0)
    by_depth = math.degrees(math.atan2(dz, math.hypot(dx, dy)))
    return sorted((by_nose, by_depth, 0.0))[1]
