"""Counts the moments at which the video may have begun to come from somewhere else.

A cut to a recording of the same person in the same room may be no break, and one made while nobody
is in view is none either. Both are still one step of the picture that is far larger than the steps
on either side of it, since real motion builds up and dies down.
"""

import math
from collections import deque

import numpy as np

from livegrain.faces.continuity.breaks import MAX_UNSEEN_S
from livegrain.faces.continuity.limits import LIMITS as CONTINUITY
from livegrain.faces.limits import LIMITS
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Break


class SourceMonitor:
    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._cuts = 0
        self._faceless_s = -math.inf  # the last moment of the latest absence
        self._previous: Thumbnail | None = None
        # Each step's grey levels, its length in frames, and whether it was an asked-for move.
        self._steps: deque[tuple[float, float, bool]] = deque(maxlen=2 * LIMITS.steps_around + 1)

    def check(
        self, now: Thumbnail, track: Track | None, broke: Break | None, asked_to_move: bool
    ) -> int:
        """Takes every sampled frame, and gives the total so far. A cut shows a few frames late."""
        previous, self._previous = self._previous, now
        if previous:
            frames = (now.frame.time_s - previous.frame.time_s) * self._fps
            # A quick move from rest to rest is such a step too, but the face stays alike across it.
            asked = asked_to_move and track and track.likeness >= CONTINUITY.asked_likeness
            levels = _step(previous, now)
            self._steps.append((levels, min(max(frames, 1), LIMITS.longest_steps), bool(asked)))
        unseen = previous is not None and now.seconds_since(previous) > MAX_UNSEEN_S
        settled = now.frame.time_s - self._faceless_s >= LIMITS.settled_s
        if broke is Break.FACE_LOST or (track is None and not settled):
            self._faceless_s = now.frame.time_s
        if unseen or (broke is Break.PICTURE_CUT and settled) or self._is_sudden():
            self._cuts += 1
        return self._cuts

    def _is_sudden(self) -> bool:
        if len(self._steps) != self._steps.maxlen:
            return False
        around = list(self._steps)
        levels, frames, asked = around.pop(LIMITS.steps_around)
        expected = frames * max(each / length for each, length, _ in around)
        return not asked and levels >= max(LIMITS.least_levels, LIMITS.sudden_ratio * expected)


def _step(previous: Thumbnail, now: Thumbnail) -> float:
    """The mean change in grey levels that a change of exposure or of light does not explain."""
    before, after = (each.luma.astype(np.float32).ravel() for each in (previous, now))
    before, after = before - before.mean(), after - after.mean()
    gain = np.clip(before @ after / max(before @ before, 1.0), 0.5, 2.0)
    return float(np.abs(after - gain * before).mean())
