"""One peer's connection to one session: frames in, bursts and statuses out to the broker."""

import asyncio
import contextlib
import logging
import math
from collections import deque
from collections.abc import Awaitable, Callable

import cv2

from livegrain.bursts import Burst, CropBurst
from livegrain.errors import NotFoundError, UnavailableError
from livegrain.faces.observer import Observer
from livegrain.messages import State
from livegrain.session.events import Event, Flowing, Leave, Stalled
from livegrain.session.record import Session
from livegrain.session.verdict import verdict, wants
from livegrain.video import Frame
from livegrain_workers import metrics
from livegrain_workers.delivery.subscriptions import POLL_S, Subscriptions
from livegrain_workers.storage.best_frames import BestFrame, Rank
from livegrain_workers.storage.sessions import Store, log_name

log = logging.getLogger(__name__)

_MAX_BURSTS = 4
_MAX_CONTROLS = 32
_STALL_S = 0.6  # with no frame, during a challenge
_QUIET_S = 0.7  # with no burst; one is due every half second
_MAX_CONNECTIONS = 4  # of one session in this process, while the older ones close
_SHARPER = 1.1  # a frame must beat the kept one by this much to be worth encoding


class Connection:
    def __init__(
        self,
        session: Session,
        observer: Observer,
        store: Store,
        subscriptions: Subscriptions,
        send: Callable[[Burst], Awaitable[None]],
    ) -> None:
        self._session = session
        self._number = session.connection
        self._observer = observer
        self._store = store
        self._subscriptions = subscriptions
        self._send = send
        self._wants = wants(session, store.broker.clock())
        self._bursts: deque[Burst] = deque(maxlen=_MAX_BURSTS)
        self._controls: deque[Event] = deque(maxlen=_MAX_CONTROLS)
        self._best: tuple[Rank, Frame] | None = None
        self._bar: Rank = (False, -1.0)
        self._frame_s = self._burst_s = -math.inf
        self._work = asyncio.Event()
        self._closure: str | None = None

    @property
    def state(self) -> State:
        return verdict(self._session, self._store.broker.clock()).state

    @property
    def excused(self) -> bool:
        """True while frames give nothing to judge, and the policy lets that go on for a while."""
        return self._session.absence is not None and self._frame_s - self._burst_s > _QUIET_S

    def report_flow(self, working_s: float) -> None:
        """`working_s` is when every later stage was last known to be at work."""
        self._control(Flowing(self._number, min(self._frame_s, working_s)))

    def on_frame(self, frame: Frame) -> None:
        if self._wants.poses and frame.arrived_s - self._frame_s > _STALL_S:
            self._control(Stalled(self._number))
        self._frame_s = frame.arrived_s
        for seen in self._observer.push(frame, self._wants):
            if not isinstance(seen, Burst):
                self._control(seen)
                continue
            self._burst_s = frame.arrived_s
            self._work.set()
            if len(self._bursts) == _MAX_BURSTS:
                metrics.DROPS.labels("ingest_queue_full").inc()
            self._bursts.append(seen)
            if self._session.options.keep_best_frame_s:
                self._consider(frame, seen)

    def close(self, reason: str) -> None:
        self._closure = self._closure or reason
        self._work.set()

    async def run(self) -> None:
        """Forwards observations until the connection is closed, then tells the session."""
        follower = asyncio.create_task(self._follow())
        try:
            while self._closure is None:
                await self._work.wait()
                self._work.clear()
                try:
                    await self._forward()
                except UnavailableError:
                    metrics.DROPS.labels("broker_unreachable").inc()
                except NotFoundError:
                    self.close("session_gone")
        finally:
            follower.cancel()
        metrics.DISCONNECTS.labels(self._closure).inc()
        log.info("disconnected: %s", self._closure, extra={"session": log_name(self._session.id)})
        with contextlib.suppress(UnavailableError, NotFoundError):  # it goes stale regardless
            await self._store.apply(self._session.id, Leave(self._number))

    def _control(self, event: Event) -> None:
        self._controls.append(event)
        self._work.set()

    async def _forward(self) -> None:
        while self._controls or self._bursts:
            if self._controls:  # never behind the bursts
                controls = tuple(self._controls)
                self._controls.clear()
                await self._store.apply(self._session.id, *controls)
            else:
                await self._send(self._bursts.popleft())
        if self._best:
            (rank, frame), self._best = self._best, None
            await self._keep(rank, frame)

    async def _follow(self) -> None:
        while True:
            records = self._subscriptions.follow(self._session.id, "video", _MAX_CONNECTIONS)
            try:
                async with contextlib.aclosing(records):
                    async for session in records:
                        self._on_record(session)
            except UnavailableError:
                await asyncio.sleep(POLL_S)  # the next poll may succeed
            except NotFoundError:
                self.close("session_gone")
                return

    def _on_record(self, session: Session) -> None:
        if session.ending:
            self.close("session_ended")
        elif session.connection > self._number:
            self.close("replaced")
        elif session.connection == self._number and not session.connected:
            self.close("left")
        self._session = session
        self._wants = wants(session, self._store.broker.clock())

    def _consider(self, frame: Frame, burst: CropBurst) -> None:
        crop = burst.frames[-1]
        sharpness = float(cv2.Laplacian(crop[: crop.shape[1]], cv2.CV_16S).var())
        stamp, session = burst.stamp, self._session
        current = (stamp.connection, stamp.epoch) == (session.connection, session.epoch)
        rank = (current and verdict(session, stamp.at_s).authenticated, sharpness)
        if rank > self._bar:
            self._best, self._bar = (rank, frame), (rank[0], _SHARPER * sharpness)

    async def _keep(self, rank: Rank, frame: Frame) -> None:
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame.rgb(), cv2.COLOR_RGB2BGR))
        frames = self._store.best_frames
        await frames.offer(self._session, BestFrame(rank, jpeg.tobytes()))
        # The session may have ended or been erased while the frame was on its way.
        try:
            await frames.start_countdown(await self._store.get(self._session.id))
        except NotFoundError:
            await frames.delete(self._session.id)
            raise
