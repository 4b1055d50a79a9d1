"""A frozen picture or a loop, sent in place of a camera.

Both are looked for around the face alone, so a fan behind a still person is no loop, and a clock
drawn in a corner hides none.
"""

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.kernels import rms_differences
from livegrain.faces.thumbnail import CELLS, Cells, Thumbnail
from livegrain.messages import Floats, Image, Problem

FROZEN_S = 4.0
# A picture that has never moved is stopped before the four bursts that `live` takes.
_NEVER_MOVED_S = 1.8
_SETTLE_S = 0.4  # having just moved, the face need not be checked on every frame
_MOVED_LEVELS = 4.5
_MOVED_CELLS = 2

LONGEST_LOOP_S = 10.0
_LAG_STEP_S = 1 / 15
_LAGS_S = np.arange(0, LONGEST_LOOP_S + 1, _LAG_STEP_S)
_SHOULDER_LAGS = 10
_SHOULDER = np.ones((_SHOULDER_LAGS, 1), np.uint8)
_PROFILE_S = 0.32  # the time between comparisons with the past
_PROFILES = 12
_LOOP_CONTRAST = 0.3
# A short loop is in its third pass before all the profiles are in, so it is judged on the newest
# few, and must match more closely.
_SHORT_LOOPS = (slice(4), slice(50))
_SHORT_LOOP_CONTRAST = 0.18
_MIN_LOOP_LEVELS = 0.5


class Repetition:
    def __init__(self, fps: float) -> None:
        self._freeze = _Freeze()
        self._loop = _Loop(fps)

    def check(self, now: Thumbnail, box: Box | None) -> Problem | None:
        """Takes every sampled frame, with a face or not: a loop may have stretches without one."""
        self._loop.remember(now)
        if box is None:
            return None
        least_px = max(now.frame.width, now.frame.height) / 4
        cells = now.cells(Box(box.x, box.y, max(1.4 * box.side, least_px)))
        looping = self._loop.check(now, cells)
        if self._freeze.check(now, cells):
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
    return float(sizes[-min(_MOVED_CELLS, len(sizes))] - 2 * sizes[len(sizes) // 2])


class _Loop:
    """Compares each frame with the past at every lag. A loop is a lag that keeps matching."""

    def __init__(self, fps: float) -> None:
        frames = int(_LAGS_S[-1] * fps * 1.2) + 1
        self._past = np.zeros((frames, CELLS, CELLS), np.uint8)
        self._past_s = np.full(frames, -np.inf)
        self._count = 0
        self._profiles = np.full((_PROFILES, len(_LAGS_S)), np.nan, np.float32)
        self._profiled_s = -np.inf
        self._looping = False

    def remember(self, now: Thumbnail) -> None:
        slot = self._count % len(self._past)
        self._past[slot], self._past_s[slot] = now.luma, now.frame.time_s
        self._count += 1

    def check(self, now: Thumbnail, cells: Cells) -> bool:
        if not 0 <= now.frame.time_s - self._profiled_s < _PROFILE_S:
            self._profiled_s = now.frame.time_s
            self._profiles[1:] = self._profiles[:-1]
            self._profiles[0] = self._profile(now, cells)
            margin = 1.3 if self._looping else 1.0
            self._looping = (
                _deepest_dip(self._profiles) < _LOOP_CONTRAST * margin
                or _deepest_dip(self._profiles[_SHORT_LOOPS]) < _SHORT_LOOP_CONTRAST * margin
            )
        return self._looping

    def _profile(self, now: Thumbnail, cells: Cells) -> Floats:
        """The RMS difference from the frame at each lag, or NaN where there is none."""
        held = min(self._count, len(self._past))
        rows, columns = (span.indices(CELLS)[:2] for span in cells)
        distances = rms_differences(self._past[:held], now.luma, *rows, *columns)
        ages_s = now.frame.time_s - self._past_s[:held]
        order = np.argsort(ages_s)
        at = np.interp(_LAGS_S, ages_s[order], np.arange(held), right=-1).round().astype(int)
        profile = np.where(at >= 0, distances[order][at], np.nan)
        # A loop's length is rarely a whole number of sampled frames.
        profile[1:-1] = np.fmin(np.minimum(profile[:-2], profile[1:-1]), profile[2:])
        return np.asarray(profile, np.float32)


def _deepest_dip(profiles: Floats) -> float:
    """The lowest ratio of a lag's mean difference to those of the lags on either side."""
    means = profiles.mean(axis=0)
    means = means[: np.count_nonzero(~np.isnan(means))]
    if len(means) < 2 * _SHOULDER_LAGS + 2:
        return 1.0
    peaks = cv2.dilate(means, _SHOULDER, anchor=(0, 0)).ravel()[: 1 - _SHOULDER_LAGS]
    shoulders = np.minimum(peaks[: -_SHOULDER_LAGS - 1], peaks[_SHOULDER_LAGS + 1 :])
    dips = means[_SHOULDER_LAGS:-_SHOULDER_LAGS] / np.maximum(shoulders, 1e-6)
    return float(dips.min(where=shoulders > _MIN_LOOP_LEVELS, initial=1.0))
