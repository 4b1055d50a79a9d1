"""One WebRTC connection that sends a feed in real time, on aiortc's own stack."""

import asyncio
import time
from collections.abc import Sequence
from fractions import Fraction
from types import TracebackType
from typing import Self

import av
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)
from aiortc.mediastreams import MediaStreamError

from livegrain.errors import LivegrainError, UnavailableError
from livegrain_workers.ingest.rtc import internals
from livegrain_workers.ingest.rtc.timing import RTP_HZ
from livegrain_workers.player.feed import Feed

CONNECT_TIMEOUT_S = 10.0
_CATCH_UP_S = 1.0


class _Track(MediaStreamTrack):
    kind = "video"

    def __init__(self, feed: Feed, finished: asyncio.Future[LivegrainError | None]) -> None:
        super().__init__()
        self.started_s: float | None = None
        self._is_slow = feed.is_slow
        self._chunks = feed.chunks()
        self._finished = finished
        self._skipped_s = 0.0

    async def recv(self) -> "av.Packet[av.stream.Stream]":
        failure = None
        try:
            if self._is_slow:
                chunk = await asyncio.to_thread(next, self._chunks, None)
            else:
                chunk = next(self._chunks, None)
        except LivegrainError as error:
            chunk, failure = None, error
        if chunk is None:
            if not self._finished.done():
                self._finished.set_result(failure)
            raise MediaStreamError
        if self.started_s is None:
            self.started_s = time.monotonic() - chunk.time_s
        early_s = self.started_s + self._skipped_s + chunk.time_s - time.monotonic()
        # After a long stall a camera carries on from now. A rush would pass the server's limits.
        if early_s < -_CATCH_UP_S:
            self._skipped_s -= early_s
        await asyncio.sleep(max(0.0, early_s))
        packet = av.Packet(chunk.data)
        packet.pts = round((chunk.time_s + self._skipped_s) * RTP_HZ)
        packet.time_base = Fraction(1, RTP_HZ)
        return packet


class Sender:
    """`offer()`, pass it to a server, `connect(answer)`, then `finished()`. Close it after use."""

    def __init__(self, feed: Feed, ice_servers: Sequence[RTCIceServer] = ()) -> None:
        self._finished: asyncio.Future[LivegrainError | None] = asyncio.Future()
        self._connected = asyncio.Event()
        self._track = _Track(feed, self._finished)
        # Given no list at all, aiortc would ask Google's STUN server.
        self._connection = RTCPeerConnection(RTCConfiguration(list(ice_servers)))
        self._connection.on("connectionstatechange", self._on_state)
        transceiver = self._connection.addTransceiver(self._track, "sendonly")
        codecs = RTCRtpSender.getCapabilities("video").codecs
        transceiver.setCodecPreferences(
            [each for each in codecs if each.name.lower() == feed.codec]
        )
        internals.on_keyframe_request(transceiver.sender, feed.request_keyframe)
        internals.gather_loopback_too(transceiver.sender.transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self.close()

    @property
    def elapsed_s(self) -> float:
        """Since the feed's time zero."""
        started_s = self._track.started_s
        return 0.0 if started_s is None else time.monotonic() - started_s

    async def offer(self) -> str:
        await self._connection.setLocalDescription(await self._connection.createOffer())
        return self._connection.localDescription.sdp

    async def connect(self, answer_sdp: str) -> None:
        await self._connection.setRemoteDescription(RTCSessionDescription(answer_sdp, "answer"))
        try:
            await asyncio.wait_for(self._connected.wait(), CONNECT_TIMEOUT_S)
        except TimeoutError:
            raise UnavailableError(
                "no video connection could be made: check that the server's UDP media port is "
                "open and that it announces an address which this machine can reach"
            ) from None

    async def finished(self) -> None:
        """Returns at the feed's end. Raises if the feed or the connection fails first."""
        if failure := await asyncio.shield(self._finished):
            raise failure

    async def close(self) -> None:
        if not self._finished.done():
            self._finished.set_result(None)
        await self._connection.close()

    def _on_state(self) -> None:
        state = self._connection.connectionState
        if state == "connected":
            self._connected.set()
        elif state in ("failed", "closed") and not self._finished.done():
            self._finished.set_result(UnavailableError("the server closed the video connection"))
