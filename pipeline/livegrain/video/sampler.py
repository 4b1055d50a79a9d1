"""Choosing frames at a model's rate. Sampling twice at one rate keeps the same frames."""

import math


class Sampler:
    def __init__(self, fps: float) -> None:
        self._period_s = 1 / fps
        self._due_s = -math.inf

    def keeps(self, time_s: float) -> bool:
        period_s, early_s = self._period_s, self._due_s - time_s
        if period_s / 4 < early_s < 2 * period_s:
            return False
        # Keeping the beat gives the model's rate from any faster camera. A clock that jumps,
        # either way, starts a new beat.
        self._due_s = (self._due_s if abs(early_s) < period_s else time_s) + period_s
        return True
