"""Following a face between detections, by matching a tiny grey patch from frame to frame."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.faces.kernels import sample_grid
from livegrain.messages import Floats
from livegrain.video import Frame

PATCH_PX = 24
_REACH_PX = 10  # how far the patch is sought, in its own pixels


def patch_at(frame: Frame, box: Box, margin_px: int = 0) -> Floats:
    """The luma of `box` at PATCH_PX, with `margin_px` more on every side."""
    cells = PATCH_PX + 2 * margin_px
    side = box.side * cells / PATCH_PX
    return sample_grid(frame.y, box.x - side / 2, box.y - side / 2, side, side, cells)


def find_patch(frame: Frame, box: Box, patch: Floats) -> tuple[Box, float]:
    """Where near `box` the patch now lies, and how alike it is there: a correlation, -1 to 1."""
    darkest, brightest, _, _ = cv2.minMaxLoc(patch)
    if brightest - darkest < 1:
        return box, 0.0  # OpenCV finds a blank patch everywhere
    scores = cv2.matchTemplate(patch_at(frame, box, _REACH_PX), patch, cv2.TM_CCOEFF_NORMED)
    _, likeness, _, (column, row) = cv2.minMaxLoc(scores)
    step = box.side / PATCH_PX
    x = box.x + (peak(scores[row], column) - _REACH_PX) * step
    y = box.y + (peak(scores[:, column], row) - _REACH_PX) * step
    return Box(x, y, box.side), likeness


def peak(scores: NDArray[Any], at: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < at < len(scores) - 1:
        return at
    before, best, after = scores[at - 1 : at + 2].tolist()
    curve = before - 2 * best + after
    return float(at + (before - after) / (2 * curve)) if curve < 0 else at


def correlation(patch: Floats, other: Floats) -> float:
    """-1 to 1, whatever the brightness and contrast; 0 if either is blank."""
    a, b = patch - cv2.mean(patch)[0], other - cv2.mean(other)[0]
    return float(np.vdot(a, b)) / max(cv2.norm(a) * cv2.norm(b), 1.0)
