"""Session records in the broker. Each change is one `rules.step`, stored by compare-and-set."""

import asyncio
import contextlib
import hashlib
import itertools
import logging
import secrets
from collections.abc import AsyncIterator

from cachetools import TTLCache

from livegrain.broker import Broker
from livegrain.errors import NotFoundError, UnavailableError
from livegrain.messages import decode, encode
from livegrain.session.events import End, Event, Recall, Tick
from livegrain.session.log import Entry
from livegrain.session.record import Refusals, Session
from livegrain.session.rules import Step, step
from livegrain.session.timeline import Change
from livegrain.session.windows import Vote
from livegrain_workers import metrics
from livegrain_workers.settings import Settings
from livegrain_workers.storage.best_frames import BestFrames
from livegrain_workers.storage.records import (
    OtherVersionError,
    read_record,
    record_key,
    write_record,
)
from livegrain_workers.storage.shards import Shards
from livegrain_workers.storage.throttle import Throttle

log = logging.getLogger(__name__)

_SWAP_TRIES = 50
_LOG_PAGE = 200
_REMEMBERED_SESSIONS, _REMEMBERED_S = 100_000, 600.0  # far longer than a failover takes


def new_session_id(now_s: float) -> str:
    """Ids sort by age, and cannot be guessed."""
    return f"{int(1000 * now_s):011x}{secrets.token_hex(14)}"


class Store:
    def __init__(self, broker: Broker, settings: Settings) -> None:
        self.broker = broker
        self.open = Shards("open", settings.shards)  # due when a state may lapse
        # Due when a webhook may be owed. Each address has its own, so that none waits for another.
        self.outboxes = {
            url: Shards(f"outbox:{url_digest(url)}", settings.shards)
            for url in map(str, settings.webhook_urls)
        }
        self.throttle = Throttle(broker, settings.max_failures)
        self.best_frames = BestFrames(broker)
        self._retention_s = settings.retention_s
        self._refusals: TTLCache[str, Refusals] = TTLCache(_REMEMBERED_SESSIONS, _REMEMBERED_S)

    async def create(self, session: Session) -> Session:
        created = step(session, Tick(), session.created_s)
        await self._swap(None, created)
        due = {session.id: session.created_s}
        await self.broker.schedule(self.open.of(session.id), due)
        for outbox in () if session.options.demo else self.outboxes.values():
            await self.broker.schedule(outbox.of(session.id), due)
        return created.session

    async def get(self, session_id: str) -> Session:
        """Judge the record with `verdict`, at a time read after this returns."""
        return await self.open_record(*await self.broker.get([record_key(session_id)]))

    async def open_record(self, data: bytes | None) -> Session:
        """The stored session, with any refusal that a failover has lost made again."""
        session = read_record(data)
        return await self.apply(session.id) if self._lost_refusals(session) else session

    async def apply(self, session_id: str, *events: Event) -> Session:
        for _ in range(_SWAP_TRIES):
            (old,) = await self.broker.get([record_key(session_id)])
            before, now_s = read_record(old), self.broker.clock()
            done = Step(before, [], [])
            for event in (*self._lost_refusals(before), *events):
                session, entries, votes = step(done.session, event, now_s)
                done = Step(session, done.entries + entries, done.votes + votes)
            if done.session is before:
                return before
            if await self._swap(old, done):
                self._lost_refusals(done.session)
                # The change is made. Expiry and the outbox come back to whatever fails here.
                with contextlib.suppress(UnavailableError):
                    await self._follow_up(before, done)
                return done.session
        raise UnavailableError("the session is being changed too often; try again")

    async def entries(self, session_id: str, start: int, count: int) -> list[Entry]:
        stored = await self.broker.log(record_key(session_id), start, count)
        return [decode(entry, Entry) for entry in stored]  # type: ignore[arg-type]

    async def changes(self, session_id: str, after: int = 0) -> AsyncIterator[Change]:
        """The changes of state with a sequence number above `after`."""
        # Other entries lie between them, so none of these is earlier in the log than `after`.
        for start in itertools.count(after, _LOG_PAGE):
            entries = await self.entries(session_id, start, _LOG_PAGE)
            for entry in entries:
                if isinstance(entry, Change) and entry.sequence > after:
                    yield entry
            if len(entries) < _LOG_PAGE:
                return
            await asyncio.sleep(0)  # video shares this loop, and a long log takes a second

    async def votes(self, session_id: str) -> list[Vote]:
        """The latest votes of every epoch, oldest first."""
        votes = (decode(vote, Vote) for vote in await self.broker.recent(record_key(session_id)))
        return sorted(votes, key=lambda vote: vote.at_s)

    async def list_open(self, offset: int, limit: int) -> tuple[list[Session], int]:
        """One page, newest first, and the number of open sessions."""
        ids = [id_ for name in self.open.names for id_ in await self.broker.members(name)]
        page = sorted(ids, reverse=True)[offset : offset + limit]
        sessions = []
        for data in await self.broker.get([record_key(id_) for id_ in page]):
            with contextlib.suppress(NotFoundError, OtherVersionError):
                sessions.append(await self.open_record(data))
        return sessions, len(ids)

    async def retire(self, session: Session) -> None:
        """Tidies up after a session has ended. Doing so twice is harmless."""
        await self.throttle.count(session)
        await self.best_frames.start_countdown(session)
        await self.broker.unschedule(self.open.of(session.id), session.id)

    async def erase(self, session_id: str) -> Session:
        try:
            session = await self.apply(session_id, End())
        except OtherVersionError:
            await self._delete(session_id)
            raise NotFoundError("the session was another version's, and is now erased") from None
        await self.retire(session)  # for certain, since nothing will be left to try again from
        await self._delete(session_id)
        return session

    async def _delete(self, session_id: str) -> None:
        await self.best_frames.delete(session_id)
        await self.broker.delete(record_key(session_id))

    def ttl_s(self, session: Session) -> float:
        """How much longer the session's record is kept."""
        kept_s = max(self._retention_s, session.options.keep_best_frame_s or 0)
        return session.end_s + kept_s - self.broker.clock()

    def _lost_refusals(self, session: Session) -> list[Recall]:
        """Remembers the session's refusals. Gives an event if it lacks one seen here before."""
        remembered = session.refusals.merged(self._refusals.get(session.id, session.refusals))
        if remembered != Refusals():
            self._refusals[session.id] = remembered
        return [Recall(remembered)] if remembered != session.refusals and not session.ending else []

    async def _swap(self, old: bytes | None, done: Step) -> bool:
        session = done.session
        return await self.broker.swap(
            record_key(session.id),
            old,
            write_record(session),
            self.ttl_s(session),
            [encode(entry) for entry in done.entries],
            [encode(vote) for vote in done.votes],
        )

    async def _follow_up(self, before: Session, done: Step) -> None:
        session = done.session
        changes = [entry for entry in done.entries if isinstance(entry, Change)]
        for change in changes:
            metrics.STATE_CHANGES.labels(change.state).inc()
            log.debug("state is %s", change.state, extra={"session": log_name(session.id)})
        if session.ending:
            await self.retire(session)
        elif session.failures_s != before.failures_s:
            await self.throttle.count(session)
        if session.connected and not before.connected:
            await self.broker.schedule(self.open.of(session.id), {session.id: 0}, add=False)
        for outbox in self.outboxes.values() if changes else ():
            await self.broker.schedule(outbox.of(session.id), {session.id: 0}, add=False)


def url_digest(url: str) -> str:
    """Names a webhook address in a key, since the address itself may hold a secret."""
    return hashlib.sha256(url.encode()).hexdigest()[:12]


def log_name(session_id: str) -> str:
    """Enough of an id to find a session by. The whole id opens a forward-auth route."""
    return session_id[:16]
