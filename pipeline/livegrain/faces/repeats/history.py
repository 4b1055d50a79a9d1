"""Footage seen before: the last seconds of movement, searched for in all that came earlier."""

import math

import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.repeats.fingerprint import FULL_LENGTH, Motion
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.repeats.search import VALUES, Fingerprints, nearest_run
from livegrain.faces.thumbnail import Thumbnail


class History:
    """Grows by 246 kB an hour, and forgets what is older than the longest session."""

    def __init__(self, fps: float, fingerprints: bytearray | None = None) -> None:
        self._motion = Motion(fps)
        self._fingerprints = bytearray() if fingerprints is None else fingerprints
        self._next_step_s = 2 * LIMITS.step_s
        self._matched_s = -math.inf

    def check(self, now: Thumbnail, box: Box | None) -> bool:
        """Takes every sampled frame, and says whether the footage up to it was seen before."""
        if self.distance(now, box) < LIMITS.repeat_distance:
            self._matched_s = self._motion.now_s
        return self._motion.now_s - self._matched_s < LIMITS.hold_s

    def distance(self, now: Thumbnail, box: Box | None) -> float:
        """As `check`, with the distance to the nearest earlier window: about 1 if unrelated."""
        motion = self._motion
        motion.add(now, box)
        while self._next_step_s <= motion.now_s:
            self.remember(motion.fingerprints(self._next_step_s, 1))
            self._next_step_s += LIMITS.step_s
        if box is None:
            return math.inf
        # The window ends at this frame, so within one step it is tried at every alignment.
        window = motion.fingerprints(motion.now_s, LIMITS.window_steps)
        past = np.frombuffer(self._fingerprints, np.int8).reshape(-1, VALUES)
        floor = LIMITS.distance_floor * FULL_LENGTH**2
        nearest = nearest_run(past, window, LIMITS.probe_steps, LIMITS.probe_cosine, floor)
        if math.isinf(nearest):
            return nearest
        return nearest * max(1.0, LIMITS.varied_rank / _effective_rank(window))

    def remember(self, fingerprints: Fingerprints) -> None:
        self._fingerprints += fingerprints.tobytes()
        del self._fingerprints[: -VALUES * round(LIMITS.history_s / LIMITS.step_s)]


def _effective_rank(window: Fingerprints) -> float:
    """In how many independent ways the face moved: the participation ratio of the window."""
    rows = window.astype(np.float32)
    gram = rows @ rows.T
    return float(gram.trace() ** 2 / np.square(gram).sum())
