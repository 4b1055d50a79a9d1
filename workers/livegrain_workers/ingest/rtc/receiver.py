"""One video stream, from decrypted RTP to frames. No I/O: times come with the packets."""

import struct
import time
from collections.abc import Callable

import av
from aiortc.rtp import RtpPacket

from livegrain_workers.ingest.rtc import metrics
from livegrain_workers.ingest.rtc.decoder import Decoder
from livegrain_workers.ingest.rtc.feedback import Feedback
from livegrain_workers.ingest.rtc.limits import Allowance, Closure, Hangup, MediaConfig
from livegrain_workers.ingest.rtc.reorder import Reorderer
from livegrain_workers.ingest.rtc.timing import StreamClock

REPORT_EVERY_S = 1.0
KEYFRAME_RETRY_S = 0.5
MAX_FRAME_PACKETS = 1024
MAX_DECODING_SHARE = 0.25  # of a core: a stream can be built to be slow within every other limit

_HEADER = struct.Struct("!BBHL")
_PLAIN = 0x80  # version 2, with no padding, extension or contributing source

_Packet = tuple[bytes, int, int, float]  # payload, timestamp, marker, arrival


class Receiver:
    """Calls `on_picture(picture, time_s, arrived_s)`, and `send_rtcp` with unencrypted packets."""

    def __init__(
        self,
        codec: str,
        ssrc: int,
        config: MediaConfig,
        on_picture: Callable[[av.VideoFrame, float, float], None],
        send_rtcp: Callable[[bytes], None],
    ) -> None:
        self.feedback = Feedback(ssrc, config.bitrate_bps)
        self._on_picture = on_picture
        self._send_rtcp = send_rtcp
        self._decoder = Decoder(codec, config.max_pixels)
        self._order: Reorderer[_Packet] = Reorderer()
        self._clock = StreamClock()
        self._frame_rate = Allowance(config.max_fps, Closure.FRAME_RATE_TOO_HIGH)
        self._decoding = Allowance(MAX_DECODING_SHARE, Closure.DECODING_TOO_COSTLY)
        self._payloads: list[bytes] = []
        self._timestamp = 0
        self._arrived_s = float("-inf")
        self._is_stuck = False
        self._ask_keyframe_s = float("-inf")
        self._reported_s: float | None = None
        self._tally = _Tally(codec)

    def receive(self, packet: bytes, now_s: float) -> None:
        flags, marker_and_type, sequence, timestamp = _HEADER.unpack_from(packet)
        if flags == _PLAIN:
            payload = packet[12:]
        else:
            try:
                payload = RtpPacket.parse(packet).payload
            except ValueError:
                return
        self._tally.bytes += len(packet)
        fields = payload, timestamp, marker_and_type & 0x80, now_s
        for each in self._order.push(sequence, fields, now_s):
            self._assemble(each)

    def tick(self, now_s: float) -> None:
        order = self._order
        if self._reported_s is None or now_s - self._reported_s >= REPORT_EVERY_S:
            self._send_rtcp(
                self.feedback.report(order.highest, order.expected_count, order.missed_count, now_s)
            )
            if self._reported_s is not None:
                self._tally.publish(now_s - self._reported_s, order.missed_count)
            self._reported_s = now_s
        for each in order.give_up(now_s):
            self._assemble(each)
        if overdue := order.overdue(now_s):
            self._send_rtcp(self.feedback.ask_again(overdue))
        if self._is_stuck and now_s >= self._ask_keyframe_s:
            self._ask_keyframe_s = now_s + KEYFRAME_RETRY_S
            self._send_rtcp(self.feedback.ask_for_keyframe())

    def _assemble(self, packet: _Packet | None) -> None:
        if packet is None:
            self._payloads = []
            self._decoder.needs_keyframe = self._is_stuck = True
            return
        payload, timestamp, marker, arrived_s = packet
        if not payload:
            return  # padding
        if self._payloads and timestamp != self._timestamp:
            self._finish_frame()
        if len(self._payloads) >= MAX_FRAME_PACKETS:
            raise Hangup(Closure.FRAME_TOO_LARGE)
        self._payloads.append(payload)
        self._timestamp = timestamp
        # Never backwards, though a repaired packet arrives after those that waited for it.
        self._arrived_s = max(self._arrived_s, arrived_s)
        if marker:
            self._finish_frame()

    def _finish_frame(self) -> None:
        payloads, self._payloads = self._payloads, []
        self._frame_rate.spend(1, self._arrived_s)
        started_s = time.thread_time()
        picture = self._decoder.decode(payloads)
        self._decoding.spend(time.thread_time() - started_s, self._arrived_s)
        self._is_stuck = picture is None
        if picture is not None:
            self._tally.frames += 1
            self._tally.pixels = picture.width * picture.height
            time_s = self._clock.time_s(self._timestamp, self._arrived_s)
            self._on_picture(picture, time_s, self._arrived_s)


class _Tally:
    """Plain counts, handed to Prometheus once a second because its counters take a lock."""

    def __init__(self, codec: str) -> None:
        self.bytes = self.frames = self.pixels = self._missed = 0
        self._received_frames = metrics.RECEIVED_FRAMES.labels(codec)

    def publish(self, elapsed_s: float, missed: int) -> None:
        self._received_frames.inc(self.frames)
        metrics.RECEIVED_BYTES.inc(self.bytes)
        metrics.LOST_PACKETS.inc(missed - self._missed)
        metrics.RECEIVED_FPS.observe(self.frames / elapsed_s)
        metrics.RECEIVED_BITRATE.observe(8 * self.bytes / elapsed_s)
        metrics.RECEIVED_PIXELS.observe(self.pixels)
        self.bytes, self.frames, self._missed = 0, 0, missed
