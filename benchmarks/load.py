"""Fills one core of a system with real WebRTC sessions, and measures what each costs."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from benchmarks.bench import cpu_s, resident_mb
from livegrain.errors import UnavailableError
from livegrain_workers.player.feed import Feed, Recording

LOAD = 0.8
PROBE_S = 4.0


class System(Protocol):
    pids: Sequence[int]
    stagger_s: float  # between two arrivals
    settle_s: float  # until a new session costs what an old one does

    async def play(self, feed: Feed) -> None: ...

    async def begin(self) -> None:
        """A measured window starts."""

    async def served_s(self) -> float:
        """The seconds of video judged since `begin`, over the sessions that stayed fresh."""


@dataclass(frozen=True)
class Sample:
    sessions: int
    wall_s: float
    process_cpu_s: tuple[float, ...]
    served_s: float
    resident_mb: float

    @property
    def cpu_s(self) -> float:
        return sum(self.process_cpu_s)

    @property
    def per_core(self) -> float:
        return self.served_s / self.cpu_s

    def __str__(self) -> str:
        return (
            f"{self.sessions} sessions used {self.cpu_s / self.wall_s:.0%} of a core and "
            f"{self.served_s / self.wall_s:.1f} were served: {self.per_core:.1f} a core"
        )


class Load:
    def __init__(self, system: System, recordings: Sequence[Recording]) -> None:
        self._system = system
        self._recordings = itertools.cycle(recordings)
        self._tasks: list[asyncio.Task[None]] = []

    async def grow_to(self, sessions: int) -> None:
        if len(self._tasks) >= sessions:
            return
        while len(self._tasks) < sessions:
            self._tasks.append(asyncio.create_task(self._play(next(self._recordings))))
            await asyncio.sleep(self._system.stagger_s)
        await asyncio.sleep(self._system.settle_s)

    async def sample(self, window_s: float) -> Sample:
        system = self._system
        await system.begin()
        started_s, before_s = time.monotonic(), {pid: cpu_s([pid]) for pid in system.pids}
        await asyncio.sleep(window_s)
        wall_s = time.monotonic() - started_s
        used_s = tuple(cpu_s([pid]) - before_s[pid] for pid in system.pids)
        for task in self._tasks:
            if task.done():
                task.result()
        served_s = await system.served_s()
        if not served_s:
            raise UnavailableError(
                "no session was served: is the machine busy, or the face unusable?"
            )
        return Sample(len(self._tasks), wall_s, used_s, served_s, resident_mb(system.pids))

    async def fill(self, first: int, window_s: float) -> tuple[Sample, Sample]:
        """A short sample of `first` sessions, and a full one of as many as use `LOAD` of a core."""
        await self.grow_to(first)
        probe = latest = await self.sample(PROBE_S)
        # Sessions get cheaper as they share wake-ups and batches, so the first guess falls short.
        for _ in range(3):
            if (wanted := int(LOAD * latest.per_core)) <= len(self._tasks):
                break
            await self.grow_to(wanted)
            latest = await self.sample(PROBE_S)
        return probe, await self.sample(window_s)

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _play(self, recording: Recording) -> None:
        try:
            await self._system.play(recording.loop())
        except UnavailableError:
            return  # a session that is refused or dropped is simply not served
