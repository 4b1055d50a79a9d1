"""A few numbers for each half second, which say how the face moved and hold no picture.

A fingerprint is the mean picture of one step less that of the step before, near the face, reduced
by a count sketch (Charikar, Chen and Farach-Colton, 2002). Means hardly depend on which frames were
sampled, and the same footage played backwards gives the same fingerprints with the sign changed.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.repeats.search import VALUES, Fingerprints
from livegrain.faces.thumbnail import CELLS, Thumbnail

FULL_LENGTH = 127  # no fingerprint is longer, so each value fits a byte

_random = np.random.default_rng(0)
_BUCKETS = _random.integers(VALUES, size=CELLS * CELLS)
_SIGNS = _random.choice(np.array([-1, 1], np.float32), (CELLS, CELLS))
_CENTRES = (np.arange(CELLS, dtype=np.float32) + 0.5) / CELLS


class Motion:
    """The last few seconds of movement. `now_s` is the footage's length so far."""

    def __init__(self, fps: float) -> None:
        self.now_s = 0.0
        self._frame_s = 1 / fps
        self._last: Thumbnail | None = None
        self._sketch = np.zeros(VALUES)  # the sum of every change so far
        span_s = (LIMITS.window_steps + 1) * LIMITS.step_s + LIMITS.longest_gap_s
        frames = math.ceil(span_s * fps) + 2
        self._times_s = np.arange(1.0 - frames, 1.0)  # the time before the start was still
        # The sketch integrated over time, so that its mean over any step is one subtraction.
        self._integrals = np.zeros((frames, VALUES))

    def add(self, now: Thumbnail, box: Box | None) -> None:
        """With no face in view nothing counts as moving, so that a fan in an empty room cannot."""
        last, self._last = self._last, now
        if last is None:
            return
        elapsed_s = now.frame.time_s - last.frame.time_s
        elapsed_s = min(elapsed_s, LIMITS.longest_gap_s) if elapsed_s > 0 else self._frame_s
        before = self._sketch
        if box:
            self._sketch = before + _sketch_of_change(now, last, box)
        self.now_s += elapsed_s
        self._times_s[:-1], self._integrals[:-1] = self._times_s[1:], self._integrals[1:]
        self._times_s[-1] = self.now_s
        self._integrals[-1] += elapsed_s * (before + self._sketch) / 2

    def fingerprints(self, end_s: float, steps: int) -> Fingerprints:
        """Those of the `steps` that end at `end_s`."""
        edges_s = end_s - LIMITS.step_s * np.arange(steps + 1, -1, -1)
        places = np.interp(edges_s, self._times_s, np.arange(len(self._times_s)))
        earlier = np.minimum(places.astype(int), len(self._times_s) - 2)
        low, high = self._integrals[earlier], self._integrals[earlier + 1]
        integrals = low + (places - earlier)[:, None] * (high - low)
        changes = (integrals[2:] - 2 * integrals[1:-1] + integrals[:-2]) / LIMITS.step_s
        # The length saturates, so that one large movement cannot outweigh the rest of a window.
        levels = np.sqrt((changes * changes).sum(axis=1, keepdims=True))
        scaled = changes * (FULL_LENGTH / (levels + LIMITS.half_length_levels))
        return np.asarray(scaled.round(), np.int8)


def _sketch_of_change(now: Thumbnail, last: Thumbnail, box: Box) -> NDArray[np.float64]:
    """Its length is about the root mean square of the change near the face, in grey levels."""
    change = cv2.subtract(now.luma, last.luma, dtype=cv2.CV_32F)
    fine, coarse = (cv2.GaussianBlur(change, (0, 0), cells) for cells in LIMITS.band_cells)
    width, height = now.frame.width, now.frame.height
    spread_px = max(LIMITS.focus_sides * box.side, LIMITS.least_focus_share * max(width, height))

    # A smooth weight, because the box lies a little differently each time that footage is played.
    def weights(centre_px: float, length_px: int) -> NDArray[np.float32]:
        bell = np.exp(-0.5 * np.square((_CENTRES * length_px - centre_px) / spread_px))
        return np.asarray(bell / math.sqrt(bell @ bell), np.float32)

    signed = (fine - coarse) * _SIGNS * weights(box.y, height)[:, None] * weights(box.x, width)
    return np.asarray(np.bincount(_BUCKETS, signed.ravel(), VALUES), np.float64)
