"""Faces aligned as SFace expects them."""

from typing import cast

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.crop import rectangle_in, resample
from livegrain.faces.detect.mesh import FaceMesh
from livegrain.faces.pose.reader import yaw_deg
from livegrain.messages import Floats, Image
from livegrain.video import Frame

PORTRAIT_PX = 112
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
