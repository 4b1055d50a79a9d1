"""Accepts offers, and routes each datagram on the shared port to its peer."""

import asyncio
import logging
import math
import socket
import time
from collections.abc import Callable

from livegrain.errors import InputError, UnavailableError
from livegrain.video import Frame
from livegrain_workers.ingest.rtc import metrics
from livegrain_workers.ingest.rtc.ice import Address, read_check
from livegrain_workers.ingest.rtc.limits import Closure, Hangup, MediaConfig
from livegrain_workers.ingest.rtc.peer import Peer
from livegrain_workers.ingest.rtc.port import MediaPort, Route
from livegrain_workers.ingest.rtc.sdp import read_offer, write_answer

__all__ = ["MediaConfig", "MediaServer", "Peer"]

# The port is read on a timer: waking for each packet costs more than handling it.
POLL_EVERY_S = 0.015
TURN_S = 0.02  # of reading, before the rest of the event loop has its turn
REST_S = 0.002  # lets the stages downstream take several steps, not one, between two turns
TICK_EVERY_S = 0.025
HEARTBEAT_EVERY_S = 0.14  # a page asks whether this process is alive after 0.2 s without one
MAX_ROUTES = 8
ROUTE_HELD_S = 1.0
STUCK_AFTER_S = 2.0
LOG_EVERY_S = 10.0  # for a fault that comes again at every poll or packet

log = logging.getLogger(__name__)


class MediaServer:
    """`clock` stamps each frame's arrival. Callbacks run inline on the event loop."""

    def __init__(self, config: MediaConfig, clock: Callable[[], float]) -> None:
        self._config = config
        self._clock = clock
        self._port: MediaPort | None = None
        self._peers: dict[str, Peer] = {}
        self._routes: dict[Address, tuple[Peer, Route]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._tick_s = self._heartbeat_s = self._sampled_s = self._longest_wait_s = 0.0
        self._failing_since_s = math.inf
        self._logged_s = -math.inf

    @property
    def stuck(self) -> bool:
        """Whether every poll of the last `STUCK_AFTER_S` failed, so that no video gets through."""
        return time.monotonic() - self._failing_since_s >= STUCK_AFTER_S

    @property
    def port(self) -> int:
        return self._open_port().number

    async def start(self) -> None:
        self._port = await asyncio.to_thread(MediaPort, self._config)

    async def close(self) -> None:
        for peer in list(self._peers.values()):
            await peer.close()
        if self._timer is not None:
            self._timer.cancel()
        if self._port is not None:
            self._port.close()
        self._port = self._timer = None

    async def accept(
        self, offer_sdp: str, on_frame: Callable[[Frame], None], on_close: Callable[[str], None]
    ) -> Peer:
        """Raises `InputError` for a bad offer. `on_close` is called once, with a `Closure`."""
        port = self._open_port()
        try:
            offer = read_offer(offer_sdp)
        except InputError:
            metrics.OFFERS_REFUSED.inc()
            raise

        def on_end(peer: Peer, reason: Closure) -> None:
            self._forget(peer)
            metrics.CLOSED.labels(reason).inc()
            try:
                on_close(reason)
            except Exception:
                log.exception("a closed connection could not be reported")

        peer = Peer(offer, self._config, self._clock, on_frame, on_end)
        addresses = port.addresses(avoid_loopback=offer.from_firefox)
        peer.answer_sdp = write_answer(
            offer, self._config, peer.credentials, peer.dtls.fingerprint, addresses, port.number
        )
        self._peers[peer.credentials.ufrag] = peer
        metrics.PEERS.inc()
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(POLL_EVERY_S, self._poll)
        return peer

    def _open_port(self) -> MediaPort:
        if self._port is None:
            raise UnavailableError("the media server is not running")
        return self._port

    def _poll(self) -> None:
        started_s, delay_s = time.monotonic(), POLL_EVERY_S
        try:
            if self._serve(started_s) < started_s:
                delay_s = REST_S
            self._failing_since_s = math.inf
        except Exception:
            self._failing_since_s = min(self._failing_since_s, started_s)
            self._log_fault("the media port could not be polled")
        self._timer = None
        if self._peers or self._failing_since_s < math.inf:
            self._timer = asyncio.get_running_loop().call_later(delay_s, self._poll)

    def _log_fault(self, message: str) -> None:
        if time.monotonic() >= self._logged_s + LOG_EVERY_S:
            self._logged_s = time.monotonic()
            log.exception(message)

    def _serve(self, started_s: float) -> float:
        """Returns the time up to which the port has been read."""
        # Timeouts run on how far the port has been read, so our own delay is no peer's silence.
        now_s = self._open_port().read(self._dispatch, started_s + TURN_S)
        if now_s >= self._tick_s:
            self._tick_s = now_s + TICK_EVERY_S
            self._tick(now_s)
        if started_s >= self._heartbeat_s:
            self._heartbeat_s = started_s + HEARTBEAT_EVERY_S
            self._each_peer(Peer.send_heartbeat)
        return now_s

    def _each_peer(self, act: Callable[[Peer], None]) -> None:
        for peer in list(self._peers.values()):
            try:
                act(peer)
            except Exception as error:
                _drop(peer, error)

    def _tick(self, now_s: float) -> None:
        self._each_peer(lambda peer: peer.tick(now_s))
        self._longest_wait_s = max(self._longest_wait_s, time.monotonic() - now_s)
        if now_s >= self._sampled_s + 1:
            metrics.SOCKET_WAIT.observe(self._longest_wait_s)
            self._sampled_s, self._longest_wait_s = now_s, 0.0

    def _dispatch(self, datagram: bytes, via: socket.socket, source: Address, now_s: float) -> None:
        if datagram[0] < 4:
            try:
                self._answer_check(datagram, Route(via, source), now_s)
            except Exception:  # anyone can send these, so none may make the server look stuck
                self._log_fault("a connectivity check could not be answered")
        elif known := self._routes.get(source):
            peer, route = known
            try:
                peer.receive(datagram, route if route.socket is via else Route(via, source), now_s)
            except Exception as error:
                _drop(peer, error)

    def _answer_check(self, datagram: bytes, route: Route, now_s: float) -> None:
        check = read_check(datagram) if self._open_port().admits(route) else None
        peer = check and self._peers.get(check.ufrag)
        if not (check and peer and check.is_signed_with(peer.credentials)):
            return
        try:
            peer.charge(datagram, now_s)
        except Hangup as hangup:
            peer.end(hangup.reason)
            return
        if self._claim(peer, route, now_s):
            route.send(check.reply(peer.credentials, route.address))

    def _claim(self, peer: Peer, route: Route, now_s: float) -> bool:
        """An address in use cannot be taken over, or a forged source would cut someone off."""
        if known := self._routes.get(route.address):
            owner, held = known
            if owner is not peer and now_s - owner.heard_s < ROUTE_HELD_S:
                return False
            owner.routes.remove(held)
        self._routes[route.address] = peer, route
        peer.routes.append(route)
        if len(peer.routes) > MAX_ROUTES:
            del self._routes[peer.routes.pop(0).address]
        return True

    def _forget(self, peer: Peer) -> None:
        del self._peers[peer.credentials.ufrag]
        for route in peer.routes:
            del self._routes[route.address]
        metrics.PEERS.dec()


def _drop(peer: Peer, error: Exception) -> None:
    """Whatever goes wrong with one peer ends that peer, and no other."""
    if isinstance(error, Hangup):
        peer.end(error.reason)
    else:
        log.error("a connection failed", exc_info=error)
        peer.end(Closure.INTERNAL_ERROR)
