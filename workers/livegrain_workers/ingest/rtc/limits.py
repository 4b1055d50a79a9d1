"""What a sender is asked for, what it may force, and the reasons for which it is dropped."""

import enum
from dataclasses import dataclass

MAX_OFFER_BYTES = 32 * 1024


@dataclass(frozen=True)
class MediaConfig:
    host: str = "127.0.0.1"
    udp_port: int = 0  # 0 takes any free port
    announced_address: str | None = None  # where browsers reach `udp_port`, behind NAT
    fps: float = 15.0
    bitrate_bps: int = 750_000
    max_pixels: int = 1920 * 1080
    max_fps: float = 40.0
    max_bitrate_bps: int = 4_000_000
    connect_timeout_s: float = 10.0
    silence_timeout_s: float = 10.0


class Closure(enum.StrEnum):
    CLOSED = "closed"  # by this side
    LEFT = "left"
    NEVER_CONNECTED = "never_connected"
    HANDSHAKE_FAILED = "handshake_failed"
    SILENT = "silent"
    FRAME_TOO_LARGE = "frame_too_large"
    FRAME_TOO_SMALL = "frame_too_small"
    FRAME_RATE_TOO_HIGH = "frame_rate_too_high"
    BITRATE_TOO_HIGH = "bitrate_too_high"
    DECODING_TOO_COSTLY = "decoding_too_costly"
    TOO_MANY_TRACKS = "too_many_tracks"
    INTERNAL_ERROR = "internal_error"


class Hangup(Exception):
    """Raised anywhere on a peer's packet path to drop that peer."""

    def __init__(self, reason: Closure) -> None:
        super().__init__(reason)
        self.reason = reason


class Allowance:
    """A token bucket. Its depth forgives key frames, and the rush after a network stall."""

    def __init__(self, per_s: float, reason: Closure, depth_s: float = 2.0) -> None:
        self._per_s = per_s
        self._reason = reason
        self._depth_s = depth_s
        self._paid_until_s = float("-inf")

    def spend(self, amount: float, now_s: float) -> None:
        self._paid_until_s = max(self._paid_until_s, now_s) + amount / self._per_s
        if self._paid_until_s > now_s + self._depth_s:
            raise Hangup(self._reason)
