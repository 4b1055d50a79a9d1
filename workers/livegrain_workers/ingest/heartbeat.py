"""Tells any replica, within a fraction of a second, that an ingest process has stopped.

A page cannot tell a dead server from a stalled network, and only the first is worth a break.
"""

import secrets

from livegrain.broker import Broker

BEAT_EVERY_S = 0.1
_LIFETIME_S = 0.35


class Heartbeat:
    def __init__(self, broker: Broker) -> None:
        self.process = secrets.token_hex(8)
        self._broker = broker

    async def beat(self) -> None:
        await self._broker.put({_key(self.process): b"1"}, _LIFETIME_S)

    async def has_stopped(self, process: str) -> bool:
        # This process's own may have lapsed in a pause that has just ended.
        return process != self.process and await self._broker.get([_key(process)]) == [None]


def _key(process: str) -> str:
    return f"heartbeat:{process}"
