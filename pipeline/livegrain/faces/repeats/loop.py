"""A loop is a lag at which the picture keeps matching its own past, while it moves in between.

It compares single frames, so it finds a short loop well before the history of movement could.
"""

from typing import NamedTuple

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from livegrain.faces.continuity.cuts import GAP_S
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.thumbnail import CELLS, Cells, Thumbnail
from livegrain.features.jit import compile_for, kernel
from livegrain.messages import Floats, Image

_LAGS = round(LIMITS.longest_loop_s / LIMITS.lag_step_s) + 5

Times = NDArray[np.float64]


class _Search(NamedTuple):
    """The limits as an argument: compiled code would keep old values of another file's globals."""

    gap_s: float = GAP_S
    lag_step_s: float = LIMITS.lag_step_s
    shortest_lag: int = round(LIMITS.shortest_lag_s / LIMITS.lag_step_s)
    shoulder_lags: int = round(LIMITS.shoulder_s / LIMITS.lag_step_s)
    noise_levels: int = LIMITS.loop_noise_levels
    passes: float = LIMITS.loop_passes
    shortest_span_s: float = LIMITS.shortest_span_s
    longest_span_s: float = LIMITS.longest_span_s
    usable_share: float = LIMITS.least_usable_share
    plain: tuple[float, float] = LIMITS.plain_repeat
    faint: tuple[float, float] = LIMITS.faint_repeat


_SEARCH = _Search()


class LoopDetector:
    def __init__(self, fps: float) -> None:
        frames = round((_LAGS * LIMITS.lag_step_s + GAP_S) * fps) + 2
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
        by_lag = self._profiles[newest]
        _profile(self._past, self._past_s, newest, *rows, *columns, by_lag, _SEARCH)
        leeway = LIMITS.loop_hysteresis if self._looping else 1.0
        self._looping = _closest_repeat(self._profiles, self._past_s, newest, _SEARCH) < leeway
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
    search: _Search,
) -> None:
    """For each lag, the RMS of how far the cells lie outside the two frames around that time.

    Each pass of a loop is sampled at other moments, so no single frame need match. The measure is
    that of Birchfield and Tomasi (1998), across time.
    """
    lag, count, noise_levels = 0, len(past), np.int32(search.noise_levels)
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
                excess = max(np.int32(outside - noise_levels), np.int32(0))
                total = np.int32(total + excess * excess)
        usable = past_s[later] - past_s[earlier] <= search.gap_s
        while lag * search.lag_step_s <= past_s[newest] - past_s[earlier] + 1e-3:
            if usable:
                by_lag[lag] = np.sqrt(total / ((bottom - top) * (right - left)))
            lag += 1
            if lag == len(by_lag):
                return


@kernel
def _excess(limit: tuple[float, float], frames: int, repeat: float, movement: float) -> float:
    share, levels = limit
    return (repeat + levels * frames) / (share * movement)


@kernel
def _closest_repeat(profiles: Floats, past_s: Times, newest: int, search: _Search) -> float:
    """Under 1 if some lag's difference is small beside those of the lags between it and now."""
    order = (newest - np.arange(len(past_s))) % len(past_s)
    ages_s = past_s[newest] - past_s[order]
    closest = np.inf
    for lag in range(search.shortest_lag, profiles.shape[1]):
        near = min(lag // 2, search.shoulder_lags)
        passes_s = search.passes * lag * search.lag_step_s
        span_s = min(max(passes_s, search.shortest_span_s), search.longest_span_s)
        repeat = moved = moved_back = 0.0
        used, spanned = 0, False
        for back in range(len(order) - 1):
            at = order[back]
            same, soon, late = profiles[at, lag], profiles[at, near], profiles[at, lag - near]
            if not np.isnan(same + soon + late):
                used += 1
                repeat, moved, moved_back = repeat + same, moved + soon, moved_back + late
            if not spanned and ages_s[back + 1] >= span_s:
                if used <= search.usable_share * back or np.isnan(same):
                    break
                spanned = True
                closest = min(closest, _excess(search.plain, used, repeat, min(moved, moved_back)))
            if ages_s[back + 1] >= search.longest_span_s:
                closest = min(closest, _excess(search.faint, used, repeat, min(moved, moved_back)))
                break
    return closest


_times, _search = types.float64[::1], typeof(_SEARCH)  # type: ignore[no-untyped-call]
compile_for(
    _profile, types.uint8[:, :, ::1], _times, *[types.int64] * 5, types.float32[::1], _search
)
compile_for(_closest_repeat, types.float32[:, ::1], _times, types.int64, _search)
