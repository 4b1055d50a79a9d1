"""Delivers each session's timeline as Standard Webhooks: signed, in order, and at least once.

A change is logged in the same atomic step that makes it. A cursor for each address says how much
of the log was acknowledged, and doubles as a lease, so a dead worker's deliveries are taken over.
"""

import asyncio
import contextlib
import logging
from datetime import UTC, datetime

import httpx
import msgspec
from msgspec.structs import replace
from standardwebhooks import Webhook

from livegrain.api.schemas import StateChange, WebhookEvent
from livegrain.errors import NotFoundError, SetupError, UnavailableError
from livegrain.messages import decode, encode
from livegrain.session.record import Session
from livegrain.session.timeline import Change
from livegrain_workers import metrics
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store, log_name, url_digest

log = logging.getLogger(__name__)

DELIVER_EVERY_S = 0.1
_TIMEOUT_S = 5.0
_LEASE_S = _TIMEOUT_S + 2
_REVISIT_S = 2.0
_MAX_BACKOFF_S = 60.0
_MAX_IN_FLIGHT = 100  # for each address


class _Cursor(msgspec.Struct, frozen=True):
    delivered: int = 0
    failures: int = 0
    not_before_s: float = 0.0


class WebhookSender:
    def __init__(self, store: Store, settings: Settings) -> None:
        assert settings.webhook_secret is not None
        try:
            self._signer = Webhook(settings.webhook_secret.get_secret_value())
        except (ValueError, RuntimeError) as error:
            raise SetupError(
                "LIVEGRAIN_WEBHOOK_SECRET must be base64, such as whsec_$(openssl rand -base64 32)"
            ) from error
        self._store = store
        self._http = httpx.AsyncClient(timeout=None, limits=httpx.Limits(max_connections=None))
        self._visits: dict[str, set[asyncio.Task[None]]] = {url: set() for url in store.outboxes}

    async def deliver_due(self) -> None:
        for url, visits in self._visits.items():
            for queue in self._store.outboxes[url].names:
                room = _MAX_IN_FLIGHT - len(visits)
                for session_id in await self._store.broker.claim(queue, room, _REVISIT_S):
                    visit = asyncio.create_task(self._visit(queue, session_id, url))
                    visits.add(visit)
                    visit.add_done_callback(visits.discard)

    async def close(self) -> None:
        """Gives what is owed, such as the changes that draining made, a moment to leave."""
        with contextlib.suppress(UnavailableError):
            await self.deliver_due()
        if visits := set().union(*self._visits.values()):
            for late in (await asyncio.wait(visits, timeout=1))[1]:
                late.cancel()
        await self._http.aclose()

    async def _visit(self, queue: str, session_id: str, url: str) -> None:
        with contextlib.suppress(UnavailableError):  # the session falls due again
            with contextlib.suppress(NotFoundError):
                session = await self._store.get(session_id)
                if not (await self._catch_up(session, url) and session.ending):
                    return
            await self._store.broker.unschedule(queue, session_id)

    async def _catch_up(self, session: Session, url: str) -> bool:
        """True if the address has acknowledged everything in `session`."""
        broker = self._store.broker
        key = f"cursor:{session.id}:{url_digest(url)}"
        (stored,) = await broker.get([key])
        cursor = decode(stored, _Cursor) if stored else _Cursor()

        async def move(to: _Cursor) -> bool:
            nonlocal stored
            old, stored = stored, encode(to)
            return await broker.swap(key, old, stored, self._store.ttl_s(session))

        if session.shown is None or cursor.delivered >= session.shown.sequence:
            return True
        if broker.clock() < cursor.not_before_s:
            return False
        while changes := [each async for each in self._store.changes(session.id, cursor.delivered)]:
            for change in changes:
                if not await move(replace(cursor, not_before_s=broker.clock() + _LEASE_S)):
                    return False
                if not await self._send(session, change, url):
                    backoff_s = min(2.0 ** min(cursor.failures, 10), _MAX_BACKOFF_S)
                    retry_s = broker.clock() + backoff_s
                    await move(_Cursor(cursor.delivered, cursor.failures + 1, retry_s))
                    return False
                cursor = _Cursor(change.sequence)
        return await move(cursor)

    async def _send(self, session: Session, change: Change, url: str) -> bool:
        if change.state == "ended" and session.ending is None:
            session = await self._store.get(session.id)  # it ended during this visit
        made = datetime.fromtimestamp(change.at_s, UTC)
        event = WebhookEvent(timestamp=made, data=StateChange.of(session, change))
        body, now = event.model_dump_json(), datetime.now(UTC)
        message_id = f"msg_{session.id}_{change.sequence}"
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        try:
            request = self._http.stream("POST", url, content=body, headers=headers)
            async with asyncio.timeout(_TIMEOUT_S), request as reply:
                failure = None if reply.is_success else f"status {reply.status_code}"
        except (httpx.HTTPError, TimeoutError) as error:
            failure = type(error).__name__
        metrics.WEBHOOKS.labels("failed" if failure else "delivered").inc()
        if failure:
            host, name = httpx.URL(url).host, log_name(session.id)
            log.warning("a webhook to %s failed: %s", host, failure, extra={"session": name})
        return failure is None
