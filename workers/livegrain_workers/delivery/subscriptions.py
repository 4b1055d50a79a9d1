"""Follows session records for every listener in a process, with one read of the broker a poll."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from livegrain.broker import Broker
from livegrain.errors import UnavailableError
from livegrain.session.record import Session
from livegrain_workers.storage.sessions import read_record, record_key

POLL_S = 0.1
_REPEAT_S = 0.9


@dataclass(eq=False)
class _Listener:
    session_id: str
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    woken_s: float = 0.0
    record: bytes | None = None
    failure: str | None = None
    eager: bool = False  # a challenge's prompts change with the time alone


class Subscriptions:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._listeners: set[_Listener] = set()

    async def follow(self, session_id: str) -> AsyncGenerator[Session]:
        """The record each time it changes, and at least once a second.

        Raises `NotFoundError` once it is gone, and `UnavailableError` rather than repeat a record
        that could not be read again.
        """
        listener = _Listener(session_id)
        self._listeners.add(listener)
        try:
            while True:
                await listener.woken.wait()
                listener.woken.clear()
                if listener.failure:
                    raise UnavailableError(listener.failure)
                session = read_record(listener.record)
                listener.eager = session.challenging
                yield session
        finally:
            self._listeners.discard(listener)

    async def poll(self) -> None:
        listeners = list(self._listeners)
        ids = list({listener.session_id for listener in listeners})
        try:
            found = await self._broker.get([record_key(id_) for id_ in ids])
        except UnavailableError as error:
            self.dismiss(str(error))
            raise
        records = dict(zip(ids, found, strict=True))
        now_s = self._broker.clock()
        for listener in listeners:
            record = records[listener.session_id]
            if record != listener.record or listener.eager or now_s - listener.woken_s >= _REPEAT_S:
                listener.record, listener.woken_s = record, now_s
                listener.woken.set()

    def dismiss(self, reason: str) -> None:
        for listener in self._listeners:
            listener.failure = reason
            listener.woken.set()
