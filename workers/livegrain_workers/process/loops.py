"""The background loops of a process. They outlast a broker's outage, and show their progress."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from livegrain.errors import UnavailableError

log = logging.getLogger(__name__)

_RETRY_S = 0.25
_STUCK_S = 60.0


class Loops:
    def __init__(self) -> None:
        self._turned_s: dict[asyncio.Task[None], float] = {}

    def start(self, name: str, turn: Callable[[], Awaitable[None]], pause_s: float = 0) -> None:
        """Calls `turn` for ever, with a pause between calls."""
        task = asyncio.create_task(self._repeat(name, turn, pause_s), name=name)
        self._turned_s[task] = time.monotonic()

    @property
    def stuck(self) -> list[str]:
        oldest_s = time.monotonic() - _STUCK_S
        return [task.get_name() for task, at_s in self._turned_s.items() if at_s < oldest_s]

    async def stop(self) -> None:
        running = set(self._turned_s)
        while running:  # a library may swallow one cancellation
            for task in running:
                task.cancel()
            _, running = await asyncio.wait(running, timeout=_RETRY_S)

    async def _repeat(self, name: str, turn: Callable[[], Awaitable[None]], pause_s: float) -> None:
        task = asyncio.current_task()
        assert task is not None
        failing = False
        while True:
            try:
                await turn()
            except UnavailableError as error:
                if not failing:
                    log.warning("%s is waiting: %s", name, error)
                failing = True
                await asyncio.sleep(_RETRY_S)
            except Exception:
                log.exception("%s failed, and will try again", name)
                await asyncio.sleep(_RETRY_S)
                continue  # not progress: a loop that only ever fails makes the process unhealthy
            else:
                if failing:
                    log.info("%s has recovered", name)
                failing = False
            self._turned_s[task] = time.monotonic()
            if pause_s:
                await asyncio.sleep(pause_s)
