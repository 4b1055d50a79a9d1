"""The ingest worker: admits peers, and connects each to its session."""

import asyncio
import logging
from collections import Counter
from typing import NamedTuple

from cachetools import TTLCache

from livegrain.bursts import Burst
from livegrain.errors import UnavailableError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.messages import State
from livegrain.models.bundle import Bundle
from livegrain.session.events import Connect
from livegrain.spec import bitrate_for
from livegrain.video import Frame
from livegrain_workers import metrics
from livegrain_workers.delivery.subscriptions import Subscriptions
from livegrain_workers.ingest.admission import Admission
from livegrain_workers.ingest.connection import Connection
from livegrain_workers.ingest.heartbeat import Heartbeat
from livegrain_workers.ingest.rtc.server import MediaConfig, MediaServer, Peer
from livegrain_workers.settings import Settings
from livegrain_workers.storage.registry import RoleStatus, pipeline_working_s
from livegrain_workers.storage.sessions import Store, log_name
from livegrain_workers.storage.streams import BurstStream

log = logging.getLogger(__name__)

FLOW_EVERY_S = 0.5
_HISTORY_S = 300.0  # after a session's last connection to this process


class FullError(UnavailableError):
    """This process takes no more sessions for now."""


class Accepted(NamedTuple):
    sdp: str
    connection: int
    process: str  # as `Heartbeat` names it


class IngestWorker:
    def __init__(
        self,
        settings: Settings,
        bundle: Bundle,
        store: Store,
        subscriptions: Subscriptions,
        crops: BurstStream,
        status: RoleStatus,
    ) -> None:
        self._bundle = bundle
        self._store = store
        self._subscriptions = subscriptions
        self._crops = crops
        self._status = status
        status.capacity = settings.max_sessions
        fps = bundle.info.capture.features.fps
        self.config = MediaConfig(
            host=settings.host,
            udp_port=settings.udp_port,
            announced_address=settings.announced_address,
            fps=fps,
            bitrate_bps=bitrate_for(fps, settings.bitrate_bps),
        )
        self.media = MediaServer(self.config, store.broker.clock)
        self.heartbeat = Heartbeat(store.broker)
        self._detector = FaceDetector()
        self._admission = Admission(store.broker, bundle.version, settings.max_sessions)
        self._connections: dict[str, Connection] = {}
        # Footage seen before stays so through a reload, if the page comes back to this process.
        self._histories: TTLCache[str, bytearray] = TTLCache(4 * settings.max_sessions, _HISTORY_S)
        self._arriving: list[str] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def connect(self, session_id: str, offer_sdp: str) -> Accepted:
        """The answer to an offer. The connection replaces any that the session had."""
        # One that another process has been holding is moving over, and waits for no turn.
        moving = (await self._store.get(session_id)).connected
        held = {*self._connections, *self._arriving}
        newcomer = session_id not in held
        self._refuse_if(self._admission.obstacle(len(held), moving) if newcomer else None)
        connection: Connection | None = None

        def on_frame(frame: Frame) -> None:
            if connection:
                connection.on_frame(frame)

        def on_close(reason: str) -> None:
            if connection:
                connection.close(reason)

        self._arriving.append(session_id)
        try:
            if newcomer and not moving and (wait_s := self._admission.queue(len(held))):
                await asyncio.sleep(wait_s)
                self._refuse_if(self._admission.strain(len(self._connections)))
            # The offer is checked first, so that a bad one costs the session nothing.
            peer = await self.media.accept(offer_sdp, on_frame, on_close)
            try:
                event = Connect(self._bundle.version, self._bundle.info.rule)
                session = await self._store.apply(session_id, event)
            except BaseException:
                await peer.close()
                raise
        finally:
            self._arriving.remove(session_id)
        origin = session.stamp(self._store.broker.clock())
        history = self._histories.setdefault(session_id, bytearray())
        observer = Observer(self._bundle.info.capture, self._detector, origin, history)
        connection = Connection(session, observer, self._store, self._subscriptions, self._send)
        self._connections[session_id] = connection
        task = asyncio.create_task(self._hold(session_id, connection, peer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        log.info("connected", extra={"session": log_name(session_id)})
        return Accepted(peer.answer_sdp, session.connection, self.heartbeat.process)

    async def beat(self) -> None:
        if self._connections:
            await self.heartbeat.beat()

    async def report_flow(self) -> None:
        """Lets sessions go on excusing an absence, for as long as their workers could end it."""
        if excused := [each for each in self._connections.values() if each.excused]:
            at_s = await pipeline_working_s(self._store.broker, self._bundle.version)
            for connection in excused:
                connection.report_flow(at_s)

    async def measure(self) -> None:
        for session_id in self._connections.keys() & self._histories.keys():
            self._histories[session_id] = self._histories[session_id]  # restarts its lifetime
        self._status.sessions = len(self._connections)
        states = Counter(connection.state for connection in self._connections.values())
        for state in State:
            metrics.SESSIONS.labels(state).set(states[state])
        metrics.LOAD.set(self._admission.load(len(self._connections)))
        await self._admission.measure(len(self._connections))
        for connection in list(self._connections.values())[self._admission.ceiling.sessions :]:
            connection.close("overloaded")  # the newest go, so that the others keep their verdicts

    async def drain(self, wait_s: float) -> None:
        """Refuses new peers, and gives those it holds `wait_s` to finish."""
        self._status.ready = False
        if self._tasks and wait_s:
            log.info("draining %d sessions for up to %g s", len(self._connections), wait_s)
            await asyncio.wait(self._tasks, timeout=wait_s)

    async def close(self) -> None:
        for connection in self._connections.values():
            connection.close("shutdown")
        await self.media.close()
        await asyncio.gather(*self._tasks)

    def _refuse_if(self, obstacle: str | None) -> None:
        if reason := obstacle if self._status.ready else "draining":
            metrics.REFUSALS.labels(reason).inc()
            raise FullError(f"this server takes no more sessions for now ({reason})")

    async def _send(self, burst: Burst) -> None:
        await self._crops.send(burst)
        self._status.finished(1)

    async def _hold(self, session_id: str, connection: Connection, peer: Peer) -> None:
        try:
            await connection.run()
        except Exception:
            log.exception("a connection failed", extra={"session": log_name(session_id)})
        finally:
            if self._connections.get(session_id) is connection:
                del self._connections[session_id]
            await peer.close()
