"""The broker for workers that share one event loop."""

import asyncio
import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from livegrain.broker.contract import RECENT_ENTRIES, STREAM_MAX_AGE_S

_SWEEP_S = 1.0


@dataclass
class _Record:
    value: bytes
    expires_s: float
    log: list[bytes] = field(default_factory=list)
    recent: deque[bytes] = field(default_factory=lambda: deque(maxlen=RECENT_ENTRIES))


@dataclass
class _Stream:
    entries: deque[tuple[float, bytes]] = field(default_factory=deque)
    filled: asyncio.Event = field(default_factory=asyncio.Event)

    def trim(self, now_s: float) -> None:
        while self.entries and now_s - self.entries[0][0] > STREAM_MAX_AGE_S:
            self.entries.popleft()


class MemoryBroker:
    def __init__(self) -> None:
        self._streams: defaultdict[str, _Stream] = defaultdict(_Stream)
        self._records: dict[str, _Record] = {}
        self._queues: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._sweeper: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._sweeper = asyncio.create_task(self._sweep())

    async def close(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()

    async def ping(self) -> None:
        pass

    def clock(self) -> float:
        return time.time()

    async def append(self, stream: str, *payloads: bytes) -> None:
        queue = self._streams[stream]
        queue.entries.extend((self.clock(), payload) for payload in payloads)
        queue.filled.set()

    async def read(self, stream: str, count: int, block_s: float) -> list[bytes]:
        queue = self._streams[stream]
        if queue.entries:
            await asyncio.sleep(0)  # a reader that never has to wait must not hog the loop
        else:
            queue.filled.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(block_s):
                    await queue.filled.wait()
        queue.trim(self.clock())
        return [queue.entries.popleft()[1] for _ in range(min(count, len(queue.entries)))]

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [record.value if (record := self._record(key)) else None for key in keys]

    async def put(self, values: Mapping[str, bytes], ttl_s: float) -> None:
        for key, value in values.items():
            self._records[key] = _Record(value, self.clock() + ttl_s)

    async def swap(
        self,
        key: str,
        old: bytes | None,
        new: bytes,
        ttl_s: float,
        log: Sequence[bytes] = (),
        recent: Sequence[bytes] = (),
    ) -> bool:
        record = self._record(key)
        if (record.value if record else None) != old:
            return False
        record = self._records[key] = record or _Record(new, 0.0)
        record.value, record.expires_s = new, self.clock() + ttl_s
        record.log += log
        record.recent += recent
        return True

    async def recent(self, key: str) -> list[bytes]:
        return list(record.recent) if (record := self._record(key)) else []

    async def log(self, key: str, start: int, count: int) -> list[bytes]:
        return record.log[start : start + count] if (record := self._record(key)) else []

    async def delete(self, *keys: str) -> None:
        for key in keys:
            self._records.pop(key, None)

    async def schedule(self, queue: str, due_s: dict[str, float], *, add: bool = True) -> None:
        members = self._queues[queue]
        members.update({m: at_s for m, at_s in due_s.items() if add or m in members})

    async def claim(self, queue: str, count: int, lease_s: float) -> list[str]:
        members, now_s = self._queues[queue], self.clock()
        due = sorted((m for m, at_s in members.items() if at_s <= now_s), key=members.__getitem__)
        members.update(dict.fromkeys(due[:count], now_s + lease_s))
        return due[:count]

    async def unschedule(self, queue: str, *members: str) -> None:
        for member in members:
            self._queues[queue].pop(member, None)

    async def members(self, queue: str) -> list[str]:
        return list(self._queues[queue])

    def _record(self, key: str) -> _Record | None:
        record = self._records.get(key)
        return record if record and record.expires_s > self.clock() else None

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_S)
            now_s = self.clock()
            await self.delete(*(k for k, r in self._records.items() if r.expires_s <= now_s))
            for queue in self._streams.values():
                queue.trim(now_s)
