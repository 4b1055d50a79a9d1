"""Whether this process can take one more session without slowing those that it holds."""

import time

from livegrain.broker import Broker
from livegrain_workers.roster import list_workers

_MAX_BUSY = 0.8
_MAX_QUEUE_AGE_S = 0.6
# Load only counts from here: a nearly idle server that is briefly slow should still answer.
_ALWAYS_ADMITTED = 4


class Admission:
    def __init__(self, broker: Broker, max_sessions: int) -> None:
        self._broker = broker
        self._max_sessions = max_sessions
        self._busy = self._queue_age_s = 0.0
        self._marks_s = time.monotonic(), time.thread_time()

    async def measure(self) -> None:
        """Samples the share of a core that the event loop uses, and the pipeline's backlog."""
        (wall_s, cpu_s), self._marks_s = self._marks_s, (time.monotonic(), time.thread_time())
        busy = (self._marks_s[1] - cpu_s) / max(self._marks_s[0] - wall_s, 1e-3)
        self._busy = (self._busy + busy) / 2
        ages_s: dict[str, list[float]] = {}
        for worker in await list_workers(self._broker):
            ages_s.setdefault(worker.role, []).append(worker.queue_age_s)
        # A stage has a backlog only if its least delayed worker has one.
        self._queue_age_s = max(map(min, ages_s.values()), default=0.0)

    def load(self, held: int) -> float:
        """1 or more when the process is full."""
        return max(held / self._max_sessions, self._busy / _MAX_BUSY)

    def obstacle(self, held: int) -> str | None:
        if held >= self._max_sessions:
            return "max_sessions"
        if held >= _ALWAYS_ADMITTED and self._busy > _MAX_BUSY:
            return "busy"
        if held >= _ALWAYS_ADMITTED and self._queue_age_s > _MAX_QUEUE_AGE_S:
            return "backlog"
        return None
