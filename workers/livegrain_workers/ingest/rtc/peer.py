"""One sender's connection: its handshake, its limits and its end."""

import time
from collections.abc import Callable

import av
import pylibsrtp
from aiortc.rtp import RTCP_SR, is_rtcp

from livegrain.session.verdict import MAX_AGE_S
from livegrain.video import Frame
from livegrain_workers.ingest.rtc.dtls import DtlsServer, Srtp
from livegrain_workers.ingest.rtc.feedback import HEARTBEAT
from livegrain_workers.ingest.rtc.ice import IceCredentials
from livegrain_workers.ingest.rtc.limits import Allowance, Closure, Hangup, MediaConfig
from livegrain_workers.ingest.rtc.port import Route
from livegrain_workers.ingest.rtc.receiver import Receiver
from livegrain_workers.ingest.rtc.sdp import Offer

_LEAST_PACKET_BYTES = 400  # what a smaller packet is charged, since its handling costs the same


class Peer:
    """Its times are `time.monotonic()`; only `Frame.arrived_s` is on the server's `clock`."""

    def __init__(
        self,
        offer: Offer,
        config: MediaConfig,
        clock: Callable[[], float],
        on_frame: Callable[[Frame], None],
        on_end: Callable[["Peer", Closure], None],
    ) -> None:
        self.answer_sdp = ""
        self.credentials = IceCredentials()
        self.dtls = DtlsServer(offer.fingerprints)
        self.routes: list[Route] = []
        self.heard_s = float("-inf")
        self.is_open = True
        self._offer = offer
        self._config = config
        self._clock = clock
        self._on_frame = on_frame
        self._on_end = on_end
        self._route: Route | None = None
        self._ssrc = b""
        self._receiver: Receiver | None = None
        self._bytes = Allowance(config.max_bitrate_bps / 8, Closure.BITRATE_TOO_HIGH)
        self._deadline_s = time.monotonic() + config.connect_timeout_s

    async def close(self) -> None:
        self.end(Closure.CLOSED)

    def end(self, reason: Closure) -> None:
        if self.is_open:
            self.is_open = False
            self._receiver = None  # frees the decoder's pictures now, not at the next collection
            self.dtls.say_goodbye()
            self._send(*self.dtls.outgoing())
            self._on_end(self, reason)

    def charge(self, datagram: bytes, now_s: float) -> None:
        self._bytes.spend(max(len(datagram), _LEAST_PACKET_BYTES), now_s)

    def receive(self, datagram: bytes, route: Route, now_s: float) -> None:
        """Take a DTLS, SRTP or SRTCP datagram, told apart by the first byte (RFC 7983)."""
        self.charge(datagram, now_s)
        srtp = self.dtls.srtp
        if 20 <= datagram[0] < 64:
            if srtp is None:
                self._route = route
            self.dtls.receive(datagram)
            self._send(*self.dtls.outgoing())
            if srtp is None and self.dtls.srtp is not None:
                self._deadline_s = now_s + self._config.silence_timeout_s
        elif srtp is not None and len(datagram) > 12 and datagram[0] >> 6 == 2:
            if datagram[1] & 0x7F == self._offer.payload_type:
                self._receive_video(srtp, datagram, route, now_s)
            elif is_rtcp(datagram):
                self._receive_report(srtp, datagram, now_s)

    def tick(self, now_s: float) -> None:
        if now_s > self._deadline_s:
            raise Hangup(Closure.SILENT if self.dtls.srtp else Closure.NEVER_CONNECTED)
        if self._receiver is not None:
            self._receiver.tick(now_s)
        elif self._route is not None:
            self.dtls.retransmit()
            self._send(*self.dtls.outgoing())

    def send_heartbeat(self) -> None:
        self._send_rtcp(HEARTBEAT)

    def _receive_video(self, srtp: Srtp, datagram: bytes, route: Route, now_s: float) -> None:
        try:
            packet = srtp.inbound.unprotect(datagram)
        except (pylibsrtp.Error, ValueError):
            return  # forged, damaged or repeated
        self._route, self.heard_s = route, now_s
        if time.monotonic() - now_s > MAX_AGE_S:
            # Too old to count. Skipping to a new key frame clears a backlog; decoding prolongs it.
            self._deadline_s = now_s + self._config.silence_timeout_s
            return
        if self._receiver is None:
            self._ssrc = packet[8:12]
            self._receiver = Receiver(
                self._offer.codec,
                int.from_bytes(self._ssrc),
                self._config,
                self._show,
                self._send_rtcp,
            )
        elif packet[8:12] != self._ssrc:
            raise Hangup(Closure.TOO_MANY_TRACKS)
        self._receiver.receive(packet, now_s)

    def _receive_report(self, srtp: Srtp, datagram: bytes, now_s: float) -> None:
        # libsrtp keeps state for every source that it decrypts, so others never reach it.
        if self._receiver is None or datagram[1] != RTCP_SR or datagram[4:8] != self._ssrc:
            return
        try:
            self._receiver.feedback.note_sender_report(srtp.inbound.unprotect_rtcp(datagram), now_s)
        except (pylibsrtp.Error, ValueError):
            return

    def _show(self, picture: av.VideoFrame, time_s: float, arrived_s: float) -> None:
        if self.is_open:
            self._deadline_s = arrived_s + self._config.silence_timeout_s
            waited_s = time.monotonic() - arrived_s
            self._on_frame(Frame.from_av(picture, time_s, self._clock() - waited_s))

    def _send_rtcp(self, packet: bytes) -> None:
        if self.dtls.srtp is not None:
            self._send(self.dtls.srtp.outbound.protect_rtcp(packet))

    def _send(self, *datagrams: bytes) -> None:
        if self._route is not None:
            for datagram in datagrams:
                self._route.send(datagram)
