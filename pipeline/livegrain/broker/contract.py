"""What the workers need from a broker. Everything that it stores has a lifetime."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from livegrain.errors import UnavailableError

# An append drops older entries, and a stream expires this long after its last append. So no entry
# lasts longer than twice this.
STREAM_MAX_AGE_S = 4.0
RECENT_ENTRIES = 120
QUEUE_TTL_S = 3600.0  # from the last schedule or claim


class BrokerFullError(UnavailableError):
    """The broker answers, but has no memory left for a write."""


class Broker(Protocol):
    """Every call raises `UnavailableError` when the broker cannot be reached."""

    async def start(self) -> None: ...

    async def close(self) -> None: ...

    async def ping(self) -> None:
        """Raises `UnavailableError` unless the broker takes a write."""

    def clock(self) -> float:
        """Unix seconds, on the one clock that every worker of this broker shares."""

    async def append(self, stream: str, *payloads: bytes) -> None: ...

    async def read(self, stream: str, count: int, block_s: float) -> list[bytes]:
        """Up to `count` entries, oldest first. Each goes to one reader and is never sent again."""

    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def put(self, values: Mapping[str, bytes], ttl_s: float) -> None: ...

    async def swap(
        self,
        key: str,
        old: bytes | None,
        new: bytes,
        ttl_s: float,
        log: Sequence[bytes] = (),
        recent: Sequence[bytes] = (),
    ) -> bool:
        """If the record is still `old`, sets it and extends its two lists, all or nothing."""

    async def recent(self, key: str) -> list[bytes]:
        """The last `RECENT_ENTRIES` that `swap` was given as `recent`, oldest first."""

    async def log(self, key: str, start: int, count: int) -> list[bytes]:
        """Up to `count` entries of a record's log, from `start`. It has the record's lifetime."""

    async def delete(self, *keys: str) -> None:
        """Removes records and their lists."""

    async def schedule(self, queue: str, due_s: dict[str, float], *, add: bool = True) -> None:
        """Sets when members are next due. With `add` false, absent ones stay absent."""

    async def claim(self, queue: str, count: int, lease_s: float) -> list[str]:
        """Members that are due. Each falls due again after `lease_s`, should its claimant die."""

    async def unschedule(self, queue: str, *members: str) -> None: ...

    async def members(self, queue: str) -> list[str]: ...
