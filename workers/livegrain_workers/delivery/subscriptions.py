"""Follows session records for every listener in a process, with one read of the broker a poll."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from livegrain.errors import UnavailableError
from livegrain.session.record import Session
from livegrain_workers.storage.records import record_key
from livegrain_workers.storage.sessions import Store

POLL_S = 0.1
_REPEAT_S = 0.9


@dataclass(eq=False)
class _Listener:
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    woken_s: float = 0.0
    record: bytes | None = None
    failure: str | None = None
    eager: bool = False  # a challenge's prompts change with the time alone


class Subscriptions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._listeners: dict[tuple[str, str], list[_Listener]] = {}

    async def follow(self, session_id: str, kind: str, most: int) -> AsyncGenerator[Session]:
        """The record each time it changes, and at least once a second.

        A session has at most `most` listeners of one `kind`. The oldest gives way, since it may
        be one whose reader has gone unnoticed.

        Raises `NotFoundError` once the record is gone, and `UnavailableError` when it gives way,
        or rather than repeat a record that could not be read again.
        """
        listener, key = _Listener(), (session_id, kind)
        alike = self._listeners.setdefault(key, [])
        alike.append(listener)
        if len(alike) > most:
            _dismiss(alike.pop(0), "the session has too many listeners")
        try:
            while True:
                await listener.woken.wait()
                listener.woken.clear()
                if listener.failure:
                    raise UnavailableError(listener.failure)
                session = await self._store.open_record(listener.record)
                listener.eager = session.challenging
                yield session
        finally:
            with contextlib.suppress(ValueError):
                alike.remove(listener)
            if not self._listeners.get(key):
                self._listeners.pop(key, None)

    async def poll(self) -> None:
        listeners = [(id_, each) for (id_, _), alike in self._listeners.items() for each in alike]
        ids = list({id_ for id_, _ in listeners})
        try:
            found = await self._store.broker.get([record_key(id_) for id_ in ids])
        except UnavailableError as error:
            self.dismiss(str(error))
            raise
        records = dict(zip(ids, found, strict=True))
        now_s = self._store.broker.clock()
        for id_, listener in listeners:
            record = records[id_]
            if record != listener.record or listener.eager or now_s - listener.woken_s >= _REPEAT_S:
                listener.record, listener.woken_s = record, now_s
                listener.woken.set()

    def dismiss(self, reason: str) -> None:
        for alike in self._listeners.values():
            for listener in alike:
                _dismiss(listener, reason)


def _dismiss(listener: _Listener, reason: str) -> None:
    listener.failure = reason
    listener.woken.set()
