"""MediaPipe's face mesh, on a face that has already been found.

MediaPipe's own graph would detect the face again on every frame, or keep one session's state, so
its model file is run by OpenCV.
"""

from importlib import metadata

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.messages import Floats
from livegrain.video import Frame

_MODEL_FILE = "mediapipe/modules/face_landmark/face_landmark.tflite"
_INPUT_PX = 192
_MARGIN = 1.5  # the model was trained on upright faces with a quarter to spare on each side
_EYE_CORNERS = (33, 263)


class FaceMesh:
    """Keeps no state between frames, so that sessions can share it."""

    def __init__(self) -> None:
        path = metadata.distribution("mediapipe").locate_file(_MODEL_FILE)
        self._net = cv2.dnn.readNetFromTFLite(str(path))
        self._outputs = self._net.getUnconnectedOutLayersNames()

    def landmarks(self, frame: Frame, box: Box, previous: Floats | None = None) -> Floats | None:
        """float32 (468, 3) in the frame's pixels, or None if the face in `box` is not made out.

        `previous`, the mesh of a moment ago, saves a first pass to find the face's tilt.
        """
        if previous is None or _centre(previous).distance(box) > 0.4:
            previous, _ = self._run(frame, box, 0.0)
        dx, dy, _ = previous[_EYE_CORNERS[1]] - previous[_EYE_CORNERS[0]]
        points, present = self._run(frame, _centre(previous), float(np.arctan2(dy, dx)))
        # A neighbour must not lend this face their turns or their identity.
        return points if present and box.distance(_centre(points)) < 0.5 else None

    def _run(self, frame: Frame, box: Box, roll: float) -> tuple[Floats, bool]:
        step = box.side * _MARGIN / _INPUT_PX
        turn = step * np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
        corner = np.array([box.x, box.y]) - turn @ (_INPUT_PX / 2, _INPUT_PX / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        planes = (
            cv2.warpAffine(
                plane,
                np.column_stack([turn, corner / shrink]),
                (_INPUT_PX // shrink, _INPUT_PX // shrink),
                flags=flags,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for plane, shrink in ((frame.y, 1), (frame.u, 2), (frame.v, 2))
        )
        rgb = Frame(0, 0, *(np.asarray(plane, np.uint8) for plane in planes)).rgb()
        self._net.setInput(cv2.dnn.blobFromImage(rgb, 1 / 255))
        presence, mesh = sorted(self._net.forward(self._outputs), key=np.size)
        points = np.array(mesh, np.float32).reshape(-1, 3)
        points[:, :2] = points[:, :2] @ turn.T + corner
        points[:, 2] *= step
        return points, presence.item() > 0


def _centre(points: Floats) -> Box:
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    x, y = ((low + high) / 2).tolist()
    return Box(x, y, max(float((high - low).max()), 1.0))
