"""The RTCP that a receiver sends: reports, the bitrate to use, and requests to send again."""

from collections.abc import Sequence

from aiortc import rtp

_OWN_SSRC = 1
# A report on no stream. It changes nothing at the sender but its count of bytes received.
HEARTBEAT = bytes(rtp.RtcpRrPacket(_OWN_SSRC, []))


class Feedback:
    def __init__(self, ssrc: int, bitrate_bps: int) -> None:
        self._ssrc = ssrc
        remb = rtp.pack_remb_fci(bitrate_bps, [ssrc])
        self._remb = bytes(rtp.RtcpPsfbPacket(rtp.RTCP_PSFB_APP, _OWN_SSRC, 0, remb))
        self._name = bytes(rtp.RtcpSdesPacket.cname(_OWN_SSRC, "livegrain"))
        self._reported = (0, 0)
        self._sender_report: tuple[int, float] | None = None

    def note_sender_report(self, packet: bytes, now_s: float) -> None:
        """Echoing its time lets the sender measure the round trip, which paces its repairs."""
        self._sender_report = int.from_bytes(packet[10:14]), now_s

    def report(self, highest: int, expected: int, missed: int, now_s: float) -> bytes:
        """Loss is counted before repair, so that a sender on a congested path backs off."""
        newly_expected, newly_missed = expected - self._reported[0], missed - self._reported[1]
        self._reported = expected, missed
        sent, received_s = self._sender_report or (0, now_s)
        block = rtp.RtcpReceiverInfo(
            ssrc=self._ssrc,
            fraction_lost=min(255, 256 * newly_missed // max(1, newly_expected)),
            packets_lost=rtp.clamp_packets_lost(missed),
            highest_sequence=highest % 2**32,
            jitter=0,
            lsr=sent,
            dlsr=int(max(0.0, now_s - received_s) * 65536) % 2**32,
        )
        return bytes(rtp.RtcpRrPacket(_OWN_SSRC, [block])) + self._name + self._remb

    def ask_again(self, numbers: Sequence[int]) -> bytes:
        # Each entry's mask reaches forward only, so a list that wraps is sent as two.
        laps: dict[int, list[int]] = {}
        for number in numbers:
            laps.setdefault(number >> 16, []).append(number & 0xFFFF)
        return b"".join(
            bytes(rtp.RtcpRtpfbPacket(rtp.RTCP_RTPFB_NACK, _OWN_SSRC, self._ssrc, lost))
            for lost in laps.values()
        )

    def ask_for_keyframe(self) -> bytes:
        return bytes(rtp.RtcpPsfbPacket(rtp.RTCP_PSFB_PLI, _OWN_SSRC, self._ssrc))
