"""Counts the moments at which the video may have begun to come from somewhere else.

A cut to a recording of the same person in the same room may be no break, and one made while nobody
is in view is none either. Both are still one step of the picture that is far larger than the steps
on either side of it, since real motion builds up and dies down.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from livegrain.faces.continuity.breaks import MAX_UNSEEN_S
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Break


@dataclass(frozen=True)
class SourceLimits:
    fps: float

    least_levels: float = 3.0  # a smaller step is no cut, however still the picture was
    sudden_ratio: float = 2.5  # times the largest of the steps around it
    steps_around: int = 3  # on each side; a slow camera repeats frames, and those steps are nil
    settled_s: float = 3.5  # a face that has just come into view often breaks once more
    longest_steps: float = 3.0  # a pause in the video excuses this many frames' motion at most


class SourceMonitor:
    def __init__(self, fps: float) -> None:
        self._limits = SourceLimits(fps)
        self._cuts = 0
        self._faceless_s = -math.inf  # the last moment of the latest absence
        self._previous: Thumbnail | None = None
        # Each step's grey levels, and its length in frames.
        self._steps: deque[tuple[float, float]] = deque(maxlen=2 * self._limits.steps_around + 1)

    def check(self, now: Thumbnail, track: Track | None, broke: Break | None) -> int:
        """Takes every sampled frame, and gives the total so far. A cut shows a few frames late."""
        limits, previous, self._previous = self._limits, self._previous, now
        if previous:
            frames = (now.frame.time_s - previous.frame.time_s) * limits.fps
            self._steps.append((_step(previous, now), min(max(frames, 1), limits.longest_steps)))
        unseen = previous is not None and now.seconds_since(previous) > MAX_UNSEEN_S
        settled = now.frame.time_s - self._faceless_s >= limits.settled_s
        if broke is Break.FACE_LOST or (track is None and not settled):
            self._faceless_s = now.frame.time_s
        if unseen or (broke is Break.PICTURE_CUT and settled) or self._is_sudden():
            self._cuts += 1
        return self._cuts

    def _is_sudden(self) -> bool:
        if len(self._steps) != self._steps.maxlen:
            return False
        around = list(self._steps)
        levels, frames = around.pop(self._limits.steps_around)
        expected = frames * max(each / length for each, length in around)
        return levels >= max(self._limits.least_levels, self._limits.sudden_ratio * expected)


def _step(previous: Thumbnail, now: Thumbnail) -> float:
    """The mean change in grey levels that a change of exposure or of light does not explain."""
    before, after = (each.luma.astype(np.float32).ravel() for each in (previous, now))
    before, after = before - before.mean(), after - after.mean()
    gain = np.clip(before @ after / max(before @ before, 1.0), 0.5, 2.0)
    return float(np.abs(after - gain * before).mean())
