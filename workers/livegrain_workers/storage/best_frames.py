"""The one frame that is kept of a session, for review, and only if its backend asked."""

import math

import msgspec

from livegrain.broker import Broker
from livegrain.messages import decode, encode
from livegrain.session.record import Session

# Whether the session was authenticated, then the face's sharpness.
Rank = tuple[bool, float]


class BestFrame(msgspec.Struct, frozen=True):
    rank: Rank
    jpeg: bytes


def _key(session_id: str) -> str:
    return f"frame:{session_id}"


class BestFrames:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker

    async def get(self, session: Session) -> BestFrame | None:
        (data,) = await self._broker.get([_key(session.id)])
        return decode(data, BestFrame) if data and self._ttl_s(session) > 0 else None

    async def offer(self, session: Session, frame: BestFrame) -> None:
        """Keeps the frame unless an earlier connection left a better one."""
        kept = await self.get(session)
        if kept is None or frame.rank > kept.rank:
            await self._broker.put({_key(session.id): encode(frame)}, self._ttl_s(session))

    async def start_countdown(self, session: Session) -> None:
        """Counts the frame's lifetime from the session's real end, not from its expiry."""
        if session.options.keep_best_frame_s:
            (data,) = await self._broker.get([_key(session.id)])
            if data:
                await self._broker.swap(_key(session.id), data, data, self._ttl_s(session))

    async def delete(self, session_id: str) -> None:
        await self._broker.delete(_key(session_id))

    def _ttl_s(self, session: Session) -> float:
        kept_s = session.options.keep_best_frame_s or -math.inf
        return session.end_s + kept_s - self._broker.clock()
