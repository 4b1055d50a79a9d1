"""Throttles a caller's reference after repeated failures, across every replica."""

import hashlib

from livegrain.broker import Broker
from livegrain.messages import decode, encode
from livegrain.session.record import Session

WINDOW_S = 900.0


def _key(reference: str) -> str:
    return f"failures:{hashlib.sha256(reference.encode()).hexdigest()}"


class Throttle:
    def __init__(self, broker: Broker, limit: int) -> None:
        self._broker = broker
        self._limit = limit

    async def count(self, session: Session) -> None:
        """Adds the session's failures to its reference's. Each counts once, however often given."""
        reference, oldest_s = session.options.reference, self._broker.clock() - WINDOW_S
        failures_s = {at_s for at_s in session.failures_s if at_s > oldest_s}
        while reference is not None and failures_s:
            old, times_s = await self._read(reference)
            new = encode(sorted({*times_s, *failures_s})[-self._limit :])
            if new == old or await self._broker.swap(_key(reference), old, new, WINDOW_S):
                return

    async def wait_s(self, reference: str | None) -> float:
        """How long until the reference may try again; 0 if it may now."""
        times_s = [] if reference is None else (await self._read(reference))[1]
        if len(times_s) < self._limit:
            return 0.0
        return max(0.0, times_s[-self._limit] + WINDOW_S - self._broker.clock())

    async def _read(self, reference: str) -> tuple[bytes | None, list[float]]:
        (data,) = await self._broker.get([_key(reference)])
        return data, decode(data, list[float]) if data else []
