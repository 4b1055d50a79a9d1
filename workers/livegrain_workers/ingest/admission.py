"""How many sessions this process can hold without slowing them."""

import math
import operator
import time

from joblib import cpu_count

from livegrain.broker import Broker
from livegrain_workers.storage.registry import list_workers

_MAX_BUSY = 0.8
_MAX_QUEUE_AGE_S = 0.6
# Load only counts from here: a nearly idle server that is briefly slow should still answer.
_ALWAYS_ADMITTED = 4
# Every session is about to go stale. A rush of first verdicts, which soon passes, stays below it.
_CRITICAL_QUEUE_AGE_S = 1.8
_KEPT_SHARE = 0.7
_REGROWTH = 0.5  # sessions for each calm sample
# A session costs most before its first verdict, so a rush is let in one at a time.
_SPACING_S = 0.45
MAX_WAIT_S = 9.0  # a page gives an offer 15 s


def _clocks_s() -> tuple[float, float, float]:
    return time.monotonic(), time.thread_time(), time.process_time()


class Ceiling:
    """Falls sharply while a backlog lasts, and climbs back slowly.

    Load shows seconds after it is admitted, and workers can be lost. An overloaded pipeline never
    recovers by itself, because a session with no verdict asks for the costliest scoring.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._sessions = float(most)
        self._critical_s: float | None = None

    @property
    def sessions(self) -> int:
        return math.floor(self._sessions)

    def sample(self, queue_age_s: float, held: int) -> None:
        earlier_s, critical = self._critical_s, queue_age_s > _CRITICAL_QUEUE_AGE_S
        self._critical_s = queue_age_s if critical else None
        # One old read follows any pause, and a queue that is shrinking needs only time.
        if critical and earlier_s is not None and queue_age_s > 0.8 * earlier_s:
            self._sessions = min(self._sessions, max(_ALWAYS_ADMITTED, _KEPT_SHARE * held))
            self._critical_s = None
        elif queue_age_s <= _MAX_QUEUE_AGE_S / 2:
            self._sessions = min(self._most, self._sessions + _REGROWTH)


class Admission:
    def __init__(self, broker: Broker, model: str, max_sessions: int) -> None:
        self._broker = broker
        self._model = model
        self._max_sessions = max_sessions
        self.ceiling = Ceiling(max_sessions)
        self._busy = self._queue_age_s = 0.0
        self._cores = cpu_count()
        self._marks_s = _clocks_s()
        self._turn_s = -math.inf

    async def measure(self, held: int) -> None:
        """Samples how busy the event loop and the whole process are, and the backlog."""
        before_s, self._marks_s = self._marks_s, _clocks_s()
        wall_s, loop_s, process_s = map(operator.sub, self._marks_s, before_s)
        busy = max(loop_s, process_s / self._cores) / max(wall_s, 1e-3)
        self._busy = (self._busy + busy) / 2
        ages_s: dict[str, list[float]] = {}
        for worker in await list_workers(self._broker):
            if worker.model == self._model:
                ages_s.setdefault(worker.role, []).append(worker.queue_age_s)
        # A stage has a backlog only if its least delayed worker has one.
        self._queue_age_s = max(map(min, ages_s.values()), default=0.0)
        self.ceiling.sample(self._queue_age_s, held)

    def load(self, held: int) -> float:
        """1 or more when the process is full."""
        return max(held / self._max_sessions, self._busy / _MAX_BUSY)

    def queue(self, held: int) -> float:
        """Books a newcomer's turn, and returns how long it must wait for it."""
        now_s = time.monotonic()
        self._turn_s = now_s if held < _ALWAYS_ADMITTED else max(now_s, self._turn_s + _SPACING_S)
        return self._turn_s - now_s

    def obstacle(self, held: int, moving: bool = False) -> str | None:
        if held >= self._max_sessions:
            return "max_sessions"
        if not moving and self._turn_s - time.monotonic() > MAX_WAIT_S - _SPACING_S:
            return "rush"
        return self.strain(held)

    def strain(self, held: int) -> str | None:
        """The obstacles that can arise while a newcomer waits."""
        if held >= _ALWAYS_ADMITTED and self._busy > _MAX_BUSY:
            return "busy"
        if held >= _ALWAYS_ADMITTED and self._queue_age_s > _MAX_QUEUE_AGE_S:
            return "backlog"
        return "backlog" if held >= self.ceiling.sessions else None
