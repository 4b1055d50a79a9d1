"""Telling a cut from fast motion: motion builds up and goes on, and a cut comes out of nowhere."""

import math
import statistics
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from livegrain.faces.continuity.appearance import STILL_DISTANCE, Appearance
from livegrain.faces.continuity.limits import LIMITS

GAP_S = LIMITS.gap_s


class CutDetector:
    """For one face, from the frame in which it is first followed."""

    def __init__(self, first: Appearance) -> None:
        self._followed = deque([first])
        self._held: list[Appearance] = []
        # From a followed frame to the newest held one, the largest step of the gentlest way.
        self._nearest = math.inf
        self._likeness = 0.0  # the face's, across the step that began the hold
        self.unusual = False  # the last step that was held was large for this picture

    def resembles(self, now: Appearance, likeness: float) -> bool:
        """Holds a frame that came after something abrupt. True if it may be followed after all.

        The held frames must come about as near to the followed ones as each side's frames are to
        their own neighbours. So a lively picture is allowed more than a still one.
        """
        self._likeness = self._likeness if self._held else likeness
        first, step = self._nearest, now.distance(self._held[-1]) if self._held else math.inf
        self._held.append(now)
        # A held frame vouches for the next only across their own step, or a jolt could hide a cut.
        self._nearest = min(max(first, step), *(now.distance(known) for known in self._followed))
        since_s = self._followed[-1].time_s - LIMITS.motion_s
        before = _motion((k for k in self._followed if k.time_s >= since_s), STILL_DISTANCE)
        after = _motion(self._held, max(STILL_DISTANCE, LIMITS.kept_motion * before))
        ratio = np.interp(self._likeness, LIMITS.cut_likenesses, LIMITS.cut_ratios)
        allowed = float(ratio) * math.sqrt(before * after)
        # A quick turn from rest to rest has no motion on either side, but it has two like steps.
        if len(self._held) == 2 and self._likeness >= LIMITS.onward_likeness:
            allowed = max(allowed, LIMITS.onward_ratio * min(first, step))
        self.unusual = self._nearest > LIMITS.unusual_ratio * before
        return self._nearest <= min(allowed, LIMITS.cut_distance)

    def follow(self, now: Appearance) -> None:
        self._followed.extend(self._held or [now])  # `now` is the last held frame, if any was
        self._held, self._nearest = [], math.inf
        while now.time_s - self._followed[0].time_s > LIMITS.unseen_s:
            self._followed.popleft()


def _motion(frames: Iterable[Appearance], assumed: float) -> float:
    """The mean step. A single one may be a nudge that is meant to pass a cut off as motion."""
    steps = [a.distance(b) for a, b in pairwise(frames) if b.time_s - a.time_s <= GAP_S]
    return statistics.fmean(steps) if len(steps) > 1 else assumed
