"""Following a face between detections, by matching a tiny grey patch from frame to frame."""

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.messages import Image
from livegrain.video import Frame

PATCH_PX = 24
_REACH_PX = 10  # how far the patch is sought, in its own pixels


def patch_at(frame: Frame, box: Box, margin_px: int = 0) -> Image:
    """The luma of `box` at PATCH_PX, with `margin_px` more on every side."""
    size = 2 * (PATCH_PX + 2 * margin_px)
    step = box.side / (2 * PATCH_PX)
    corner = (size - 1) / 2 * step
    to_frame = np.array([[step, 0, box.x - corner], [0, step, box.y - corner]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    double = cv2.warpAffine(frame.y, to_frame, (size, size), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(double, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def find_patch(frame: Frame, box: Box, patch: Image) -> tuple[Box, float]:
    """Where near `box` the patch now lies, and how alike it is there: a correlation, -1 to 1."""
    scores = cv2.matchTemplate(patch_at(frame, box, _REACH_PX), patch, cv2.TM_CCOEFF_NORMED)
    _, likeness, _, (column, row) = cv2.minMaxLoc(scores)
    step = box.side / PATCH_PX
    x = box.x + (_peak(scores[row], column) - _REACH_PX) * step
    y = box.y + (_peak(scores[:, column], row) - _REACH_PX) * step
    return Box(x, y, box.side), likeness


def _peak(scores: np.ndarray, at: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < at < len(scores) - 1:
        return at
    before, best, after = scores[at - 1 : at + 2].tolist()
    curve = before - 2 * best + after
    return float(at + (before - after) / (2 * curve)) if curve < 0 else at
