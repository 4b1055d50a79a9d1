"""MediaPipe's face mesh, on the region around a face that has already been found."""

from typing import Any

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.crop import rectangle_in, resample
from livegrain.faces.graphs import start_graph
from livegrain.messages import Floats
from livegrain.video import Frame

_REGION_SCALE = 2.0
_REGION_PX = 256


class FaceMesh:
    """Keeps no state between frames, so that sessions can share it."""

    def __init__(self) -> None:
        self._graph: Any = start_graph("face_mesh", "FaceMesh", static_image_mode=True)

    def landmarks(self, frame: Frame, box: Box) -> Floats | None:
        """float32 (468, 3) in the frame's pixels, or None if the face in `box` is not made out."""
        region = rectangle_in(frame, box.scaled(_REGION_SCALE))
        shrink = _REGION_PX / max(region.width, region.height)
        width, height = (max(2, 2 * round(side * shrink / 2)) for side in region[2:])
        rgb = resample(frame, region, width, height, cv2.INTER_LINEAR).rgb()
        found = self._graph.process(rgb).multi_face_landmarks
        if not found:
            return None
        points = np.array([(p.x, p.y, p.z) for p in found[0].landmark], np.float32)
        points *= (region.width, region.height, region.width)
        points += (region.left, region.top, 0)
        # A neighbour in the region must not lend this face their turns or their identity.
        x, y, _ = points.mean(axis=0)
        return points if box.distance(Box(x, y, box.side)) < 0.4 else None
