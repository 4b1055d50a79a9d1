"""A frozen picture, a loop or footage seen before, sent in place of a camera.

All are looked for at the face alone, so a fan behind a still person is no loop, and neither a
clock in a corner nor a body that moves behind a still face hides one.
"""

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.repeats.history import History
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.repeats.loop import LoopDetector
from livegrain.faces.thumbnail import Cells, Thumbnail
from livegrain.messages import Image, Problem


class Repetition:
    def __init__(self, fps: float, history: bytearray | None = None) -> None:
        self._freeze = _Freeze()
        self._loop = LoopDetector(fps)
        self._history = History(fps, history)

    def check(self, now: Thumbnail, box: Box | None) -> Problem | None:
        """Takes every sampled frame, with a face or not: a loop may have stretches without one."""
        seen_before = self._history.check(now, box)
        if box is None:
            self._loop.check(now, None)
            return None
        longest_px = max(now.frame.width, now.frame.height)
        head = max(LIMITS.head_sides * box.side, LIMITS.least_head_share * longest_px)
        face = max(box.side, LIMITS.least_face_share * longest_px)
        looping = self._loop.check(now, now.cells(box._replace(side=head)))
        if self._freeze.check(now, now.cells(box._replace(side=face))):
            return Problem.FROZEN
        return Problem.LOOPING if looping or seen_before else None

    def restart(self) -> None:
        """A new face has yet to move. The past is kept, because every loop has a cut in it."""
        self._freeze = _Freeze()


class _Freeze:
    def __init__(self) -> None:
        self._rest: Thumbnail | None = None
        self._limit_s = LIMITS.never_moved_s

    def check(self, now: Thumbnail, cells: Cells) -> bool:
        if self._rest is None:
            self._rest = now
        elif now.seconds_since(self._rest) < LIMITS.settle_s:
            return False
        elif _movement(now.luma[cells], self._rest.luma[cells]) > LIMITS.moved_levels:
            self._rest, self._limit_s = now, LIMITS.frozen_s
        return now.seconds_since(self._rest) >= self._limit_s


def _movement(luma: Image, earlier: Image) -> float:
    """The change in the few cells that changed most, beyond what noise or exposure explains."""
    change = luma.astype(np.float32) - earlier
    sizes = np.sort(np.abs(change - cv2.mean(change)[0]), axis=None)
    # Noise is spread evenly, so it raises the median too. A blink or a breath changes a few edges.
    noise = min(sizes[len(sizes) // 2], LIMITS.most_noise_levels)
    return float(sizes[-min(LIMITS.moved_cells, len(sizes))] - 2 * noise)
