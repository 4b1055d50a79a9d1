"""Which problem to tell the person of. A blink, a sneeze or a passing hand is none."""

from livegrain.faces.continuity.breaks import MAX_UNSEEN_S
from livegrain.faces.quality.limits import QualityLimits
from livegrain.faces.thumbnail import Thumbnail
from livegrain.messages import Problem

_ALREADY_TIMED = (Problem.SLOW_CAMERA, Problem.FROZEN, Problem.LOOPING)
# A face is found or it is not, so there is no limit for the picture to flicker about.
_CLEARED_AT_ONCE = (Problem.NO_FACE, Problem.COVERED)


class ProblemDebouncer:
    """`shown` lags the frames' own problems, on the way in and on the way out."""

    def __init__(self, fps: float) -> None:
        self._limits = QualityLimits(fps)
        self._ever_judged = False
        self.shown: Problem | None = None
        self._shown_since: Thumbnail | None = None
        self._last_clear: Thumbnail | None = None  # before the trouble began
        self._last_troubled: Thumbnail | None = None

    def update(self, now: Thumbnail, problem: Problem | None, judged: bool) -> None:
        """`judged` says whether the epoch has produced evidence yet."""
        self._ever_judged |= judged
        if problem is None:
            # Odd good frames among bad ones make no burst, so they do not restart the delay.
            recovery_s = 0 if self.shown in _CLEARED_AT_ONCE else self._limits.recovery_s
            if not self._last_troubled or now.seconds_since(self._last_troubled) >= recovery_s:
                self.shown, self._last_clear, self._last_troubled = None, now, None
            return
        self._last_troubled = now
        self._last_clear = self._last_clear or now
        if self.shown and self._shown_since:
            ready = now.seconds_since(self._shown_since) >= self._limits.shortest_hint_s
        else:
            delay_s = MAX_UNSEEN_S if self._ever_judged else self._limits.first_hint_s
            ready = problem in _ALREADY_TIMED or now.seconds_since(self._last_clear) > delay_s
        if ready and problem is not self.shown:
            self.shown, self._shown_since = problem, now
