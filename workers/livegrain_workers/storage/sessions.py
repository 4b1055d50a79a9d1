"""Session records in the broker. Each change is one `rules.step`, stored by compare-and-set."""

import logging
import secrets
from collections.abc import Sequence

from livegrain.broker import Broker
from livegrain.errors import NotFoundError, UnavailableError
from livegrain.messages import decode, encode
from livegrain.session.events import End, Event, StartChallenge, Tick
from livegrain.session.record import Session
from livegrain.session.rules import challenge_due, step
from livegrain.session.timeline import Change
from livegrain_workers import metrics
from livegrain_workers.settings import Settings
from livegrain_workers.storage.best_frames import BestFrames
from livegrain_workers.storage.shards import Shards
from livegrain_workers.storage.throttle import Throttle

log = logging.getLogger(__name__)

_SWAP_TRIES = 50


def record_key(session_id: str) -> str:
    return f"session:{session_id}"


def new_session_id(now_s: float) -> str:
    """Ids sort by age, and cannot be guessed."""
    return f"{int(1000 * now_s):011x}{secrets.token_hex(14)}"


def start_challenge() -> StartChallenge:
    return StartChallenge(secrets.randbits(128))


def read_record(data: bytes | None) -> Session:
    if data is None:
        raise NotFoundError("there is no such session; it may have been erased or have lapsed")
    return decode(data, Session)


class Store:
    def __init__(self, broker: Broker, settings: Settings) -> None:
        self.broker = broker
        self.open = Shards("open", settings.shards)  # due when a state may lapse
        self.outbox = Shards("outbox", settings.shards)  # due when a webhook may be owed
        self.failures = Throttle(broker, settings.max_failures)
        self.best_frames = BestFrames(broker)
        self._retention_s = settings.retention_s
        self._webhooks = bool(settings.webhook_urls)

    async def create(self, session: Session) -> Session:
        session, changes = step(session, Tick(), session.created_s)
        await self._swap(None, session, changes)
        due = {session.id: session.created_s}
        await self.broker.schedule(self.open.of(session.id), due)
        if self._webhooks and not session.options.demo:
            await self.broker.schedule(self.outbox.of(session.id), due)
        return session

    async def get(self, session_id: str) -> Session:
        """The record as stored. Judge it with `verdict`, at a time read after this returns."""
        return read_record(*await self.broker.get([record_key(session_id)]))

    async def apply(self, session_id: str, *events: Event) -> Session:
        for _ in range(_SWAP_TRIES):
            (old,) = await self.broker.get([record_key(session_id)])
            session = before = read_record(old)
            now_s = self.broker.clock()
            changes: list[Change] = []
            for event in events:
                session, more = step(session, event, now_s)
                changes += more
            if challenge_due(session, now_s):
                session, more = step(session, start_challenge(), now_s)
                changes += more
            if session == before:
                return session
            if await self._swap(old, session, changes):
                await self._follow_up(before, session, changes)
                return session
        raise UnavailableError("the session is being changed too often; try again")

    async def changes(self, session_id: str, after: int = 0) -> list[Change]:
        """The timeline's entries with a sequence number above `after`."""
        return [decode(e, Change) for e in await self.broker.log(record_key(session_id), after)]

    async def list_open(self, offset: int, limit: int) -> tuple[list[Session], int]:
        """One page, newest first, and the number of open sessions."""
        ids = [id_ for name in self.open.names for id_ in await self.broker.members(name)]
        page = sorted(ids, reverse=True)[offset : offset + limit]
        records = await self.broker.get([record_key(id_) for id_ in page])
        return [read_record(data) for data in records if data], len(ids)

    async def retire(self, session: Session) -> None:
        """Tidies up after a session has ended. Doing so twice is harmless."""
        await self.best_frames.start_countdown(session)
        await self.broker.unschedule(self.open.of(session.id), session.id)

    async def erase(self, session_id: str) -> Session:
        session = await self.apply(session_id, End())
        await self.broker.delete(record_key(session_id))
        await self.best_frames.delete(session_id)
        return session

    def ttl_s(self, session: Session) -> float:
        """How much longer the session's record is kept."""
        kept_s = max(self._retention_s, session.options.keep_best_frame_s or 0)
        return session.end_s + kept_s - self.broker.clock()

    async def _swap(self, old: bytes | None, session: Session, changes: Sequence[Change]) -> bool:
        ttl_s = self.ttl_s(session)
        entries = [encode(change) for change in changes]
        return await self.broker.swap(record_key(session.id), old, encode(session), ttl_s, entries)

    async def _follow_up(self, before: Session, session: Session, changes: list[Change]) -> None:
        if session.failed and not before.failed:
            await self.failures.count(session.options.reference)
        if not changes:
            return
        for change in changes:
            metrics.STATE_CHANGES.labels(change.state).inc()
            log.debug("state is %s", change.state, extra={"session": log_name(session.id)})
        # Only a nudge. If this worker dies first, the outbox is visited in its own time.
        await self.broker.schedule(self.outbox.of(session.id), {session.id: 0}, add=False)
        if session.ending:
            await self.retire(session)


def log_name(session_id: str) -> str:
    """Enough of an id to find a session by. The whole id opens a forward-auth route."""
    return session_id[:16]
