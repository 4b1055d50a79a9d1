"""A frozen picture or a loop, sent in place of a camera.

Both are looked for at the face alone, so a fan behind a still person is no loop, and neither a
clock in a corner nor a body that moves behind a still face hides one.
"""

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.repeats.loop import LoopDetector
from livegrain.faces.thumbnail import Cells, Thumbnail
from livegrain.messages import Image, Problem

FROZEN_S = 4.0
# A picture that has never moved is stopped before the four bursts that `live` takes.
_NEVER_MOVED_S = 1.7
_SETTLE_S = 0.4  # having just moved, the face need not be checked on every frame
_MOVED_LEVELS = 4.5
_MOVED_CELLS = 2
_NOISE_LEVELS = 4.0  # at most; a greater change in most cells is another picture


class Repetition:
    def __init__(self, fps: float) -> None:
        self._freeze = _Freeze()
        self._loop = LoopDetector(fps)

    def check(self, now: Thumbnail, box: Box | None) -> Problem | None:
        """Takes every sampled frame, with a face or not: a loop may have stretches without one."""
        if box is None:
            self._loop.check(now, None)
            return None
        longest_px = max(now.frame.width, now.frame.height)
        head, face = max(1.4 * box.side, longest_px / 4), max(box.side, longest_px / 12)
        looping = self._loop.check(now, now.cells(box._replace(side=head)))
        if self._freeze.check(now, now.cells(box._replace(side=face))):
            return Problem.FROZEN
        return Problem.LOOPING if looping else None

    def restart(self) -> None:
        """A new face has yet to move. The past is kept, because every loop has a cut in it."""
        self._freeze = _Freeze()


class _Freeze:
    def __init__(self) -> None:
        self._rest: Thumbnail | None = None
        self._limit_s = _NEVER_MOVED_S

    def check(self, now: Thumbnail, cells: Cells) -> bool:
        if self._rest is None:
            self._rest = now
        elif now.seconds_since(self._rest) < _SETTLE_S:
            return False
        elif _movement(now.luma[cells], self._rest.luma[cells]) > _MOVED_LEVELS:
            self._rest, self._limit_s = now, FROZEN_S
        return now.seconds_since(self._rest) >= self._limit_s


def _movement(luma: Image, earlier: Image) -> float:
    """The change in the few cells that changed most, beyond what noise or exposure explains."""
    change = luma.astype(np.float32) - earlier
    sizes = np.sort(np.abs(change - cv2.mean(change)[0]), axis=None)
    # Noise is spread evenly, so it raises the median too. A blink or a breath changes a few edges.
    noise = min(sizes[len(sizes) // 2], _NOISE_LEVELS)
    return float(sizes[-min(_MOVED_CELLS, len(sizes))] - 2 * noise)
