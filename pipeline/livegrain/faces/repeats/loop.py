"""A loop is a lag at which the picture keeps matching its own past, while it moves in between."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from livegrain.faces.continuity.cuts import GAP_S
from livegrain.faces.thumbnail import CELLS, Cells, Thumbnail
from livegrain.features.jit import compile_for, kernel
from livegrain.messages import Floats, Image

LONGEST_LOOP_S = 10.0
_LAG_STEP_S = 1 / 16
_LAGS = round(LONGEST_LOOP_S / _LAG_STEP_S) + 5
_SHORTEST_LAG = 7
_SHOULDER_LAGS = 10
_NOISE_LEVELS = 2
_PASSES = 1.8  # of the repeat, so that the answer comes within the third pass
_SHORTEST_SPAN_S, _LONGEST_SPAN_S = 1.0, 6.0
# Each pair is the most that a lag may differ, as a share of the movement and less some grey levels.
# Someone who blinks or chews in rhythm repeats a faint movement well, but only for a few seconds,
# so that takes all the footage there is, up to the longest span.
_PLAIN, _FAINT = (0.33, 0.9), (0.25, 0.03)
_STICKINESS = 1.3

Times = NDArray[np.float64]


class LoopDetector:
    def __init__(self, fps: float) -> None:
        frames = round((_LAGS * _LAG_STEP_S + GAP_S) * fps) + 2
        self._past = np.zeros((frames, CELLS, CELLS), np.uint8)
        self._past_s = np.full(frames, -np.inf)
        self._profiles = np.full((frames, _LAGS), np.nan, np.float32)
        self._newest = 0
        self._cells: Cells | None = None
        self._looping = False

    def check(self, now: Thumbnail, cells: Cells | None) -> bool:
        """Takes every sampled frame. `cells` is None for one with no face, where the last stand."""
        newest = self._newest = (self._newest + 1) % len(self._past)
        self._past[newest], self._past_s[newest] = now.luma, now.frame.time_s
        self._profiles[newest] = np.nan
        self._cells = cells or self._cells
        if self._cells is None:
            return False
        rows, columns = (span.indices(CELLS)[:2] for span in self._cells)
        _profile(self._past, self._past_s, newest, *rows, *columns, self._profiles[newest])
        leeway = _STICKINESS if self._looping else 1.0
        self._looping = _closest_repeat(self._profiles, self._past_s, newest) < leeway
        return self._looping


@kernel
def _profile(
    past: Image,
    past_s: Times,
    newest: int,
    top: int,
    bottom: int,
    left: int,
    right: int,
    by_lag: Floats,
) -> None:
    """For each lag, the RMS of how far the cells lie outside the two frames around that time.

    Each pass of a loop is sampled at other moments, so no single frame need match. The measure is
    that of Birchfield and Tomasi (1998), across time.
    """
    lag, count = 0, len(past)
    for back in range(1, count - 1):
        later, earlier = (newest - back) % count, (newest - back - 1) % count
        if not past_s[earlier] < past_s[later]:
            return
        total = np.int32(0)
        for y in range(top, bottom):
            mine, a, b = past[newest, y], past[later, y], past[earlier, y]
            for x in range(np.uint64(left), np.uint64(right)):
                level = np.int32(mine[x])
                outside = max(np.int32(min(a[x], b[x]) - level), np.int32(level - max(a[x], b[x])))
                excess = max(np.int32(outside - _NOISE_LEVELS), np.int32(0))
                total = np.int32(total + excess * excess)
        usable = past_s[later] - past_s[earlier] <= GAP_S
        while lag * _LAG_STEP_S <= past_s[newest] - past_s[earlier] + 1e-3:
            if usable:
                by_lag[lag] = np.sqrt(total / ((bottom - top) * (right - left)))
            lag += 1
            if lag == _LAGS:
                return


@kernel
def _excess(limit: tuple[float, float], frames: int, repeat: float, movement: float) -> float:
    share, levels = limit
    return (repeat + levels * frames) / (share * movement)


@kernel
def _closest_repeat(profiles: Floats, past_s: Times, newest: int) -> float:
    """Under 1 if some lag's difference is small beside those of the lags between it and now."""
    order = (newest - np.arange(len(past_s))) % len(past_s)
    ages_s = past_s[newest] - past_s[order]
    closest = np.inf
    for lag in range(_SHORTEST_LAG, _LAGS):
        near = min(lag // 2, _SHOULDER_LAGS)
        span_s = min(max(_PASSES * lag * _LAG_STEP_S, _SHORTEST_SPAN_S), _LONGEST_SPAN_S)
        repeat = moved = moved_back = 0.0
        used, spanned = 0, False
        for back in range(len(order) - 1):
            at = order[back]
            same, soon, late = profiles[at, lag], profiles[at, near], profiles[at, lag - near]
            if not np.isnan(same + soon + late):
                used += 1
                repeat, moved, moved_back = repeat + same, moved + soon, moved_back + late
            if not spanned and ages_s[back + 1] >= span_s:
                if used <= 0.6 * back or np.isnan(same):
                    break
                spanned = True
                closest = min(closest, _excess(_PLAIN, used, repeat, min(moved, moved_back)))
            if ages_s[back + 1] >= _LONGEST_SPAN_S:
                closest = min(closest, _excess(_FAINT, used, repeat, min(moved, moved_back)))
                break
    return closest


_times = types.float64[::1]
compile_for(_profile, types.uint8[:, :, ::1], _times, *[types.int64] * 5, types.float32[::1])
compile_for(_closest_repeat, types.float32[:, ::1], _times, types.int64)
