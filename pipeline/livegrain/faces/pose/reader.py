"""The head's pose. Its turn is measured so that tilting a flat picture does not count."""

import math

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.detect.mesh import FaceMesh
from livegrain.faces.pose.limits import LIMITS
from livegrain.faces.pose.parallax import shows_depth, tilt_deg, view_of
from livegrain.messages import Floats, Pose
from livegrain.session.moves import TURN_DEG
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
_SIDES = ([234, 93, 127], [454, 323, 356])
_BROW, _UPPER_LIP, _LIPS, _EYE_CORNERS = 10, 164, (13, 14), (33, 263)
_RIGID = [10, 33, 263, 234, 454, 168, 2]


class PoseReader:
    """One session's poses.

    A turn is reported only once its pixels have shown depth, against the view at rest. Until
    then a slight one reads as only a few degrees, and a wide one as nothing.
    """

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._landmarks: Floats | None = None
        self._read_s = -math.inf
        self._rest: tuple[float, Floats, Floats] | None = None  # its yaw, points and view
        self._proven_side = 0.0

    def read(self, frame: Frame, box: Box, resting: bool) -> tuple[Pose, ...]:
        """The pose in this frame, or nothing if it cannot be read.

        While `resting`, no move counts yet, and each frame becomes the view at rest.
        """
        if resting:
            self._rest = None
        if frame.arrived_s - self._read_s > LIMITS.forget_s:
            self._landmarks, self._proven_side = None, 0.0
        self._read_s = frame.arrived_s
        self._landmarks = self._mesh.landmarks(frame, box, self._landmarks)
        yaw = None if self._landmarks is None else self._proven_yaw(frame, self._landmarks)
        if self._landmarks is None or yaw is None:
            return ()
        return (pose_of(frame, self._landmarks, yaw),)

    def _proven_yaw(self, frame: Frame, landmarks: Floats) -> float | None:
        yaw, points = yaw_deg(landmarks), landmarks[list(_PLANE), :2]
        if not self._rest:
            self._rest = (yaw, points, view_of(frame, points, _PLACES))
        rest_deg, rest_points, rest_view = self._rest
        turn_deg = yaw - rest_deg
        if abs(turn_deg) <= LIMITS.unproven_deg:
            self._proven_side = 0.0
            return yaw
        side = math.copysign(1, turn_deg)
        if side * yaw >= LIMITS.beyond_photos_deg:
            self._proven_side = side
        elif side != self._proven_side:
            excess_deg = tilt_deg(rest_points, points) - abs(turn_deg)
            solid = excess_deg < LIMITS.excess_tilt_deg and shows_depth(
                rest_view, view_of(frame, points, _PLACES), turn_deg
            )
            self._proven_side = side if solid else 0.0
        if self._proven_side:
            return yaw
        return rest_deg + side * LIMITS.unproven_deg if abs(turn_deg) < TURN_DEG else None


def pose_of(frame: Frame, landmarks: Floats, yaw: float) -> Pose:
    rigid = landmarks[_RIGID]
    size = np.linalg.norm(rigid - rigid.mean(axis=0)) / min(frame.width, frame.height)
    lips, eyes = (np.linalg.norm(landmarks[a] - landmarks[b]) for a, b in (_LIPS, _EYE_CORNERS))
    return Pose(frame.arrived_s, yaw, pitch_deg(landmarks), float(size), float(lips / eyes))


def pitch_deg(landmarks: Floats) -> float:
    """Positive as the chin rises. The jaw is left out, so that opening the mouth is no nod."""
    dx, dy, dz = landmarks[_UPPER_LIP] - landmarks[_BROW]
    return math.degrees(math.atan2(-dz, math.hypot(dx, dy)))


def yaw_deg(landmarks: Floats) -> float:
    """Positive for a turn to the person's own left, in an unmirrored picture.

    It is the smaller of two readings: the nose's offset from the plane of the eyes and mouth, and
    the difference in depth between the mesh's sides.
    """
    plane, _ = cv2.findHomography(landmarks[list(_PLANE), :2], _PLACES)
    if plane is None:
        return 0.0
    x, _, scale = plane @ (*landmarks[_NOSE, :2].mean(axis=0), 1)
    by_nose = math.degrees(math.atan(x / scale / LIMITS.nose_depth))
    dx, dy, dz = landmarks[_SIDES[1]].mean(axis=0) - landmarks[_SIDES[0]].mean(axis=0)
    by_depth = math.degrees(math.atan2(dz, math.hypot(dx, dy)))
    return sorted((by_nose, by_depth, 0.0))[1]
