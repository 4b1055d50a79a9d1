"""Streams, records and delay queues, in one process or on Redis. It knows nothing of faces."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from livegrain.broker.contract import STREAM_MAX_AGE_S, Broker
from livegrain.broker.memory import MemoryBroker
from livegrain.broker.redis import RedisBroker

__all__ = ["STREAM_MAX_AGE_S", "Broker", "open_broker"]


@asynccontextmanager
async def open_broker(redis_url: str | None = None) -> AsyncIterator[Broker]:
    """A started broker: on Redis if there is a URL, and otherwise in this process."""
    broker: Broker = RedisBroker(redis_url) if redis_url else MemoryBroker()
    try:
        await broker.start()
        yield broker
    finally:
        await broker.close()
