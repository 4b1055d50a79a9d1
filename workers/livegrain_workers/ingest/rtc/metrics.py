"""Prometheus metrics of the media path."""

from prometheus_client import Counter, Gauge, Histogram

PEERS = Gauge("livegrain_peers", "WebRTC connections, open or connecting")
CLOSED = Counter("livegrain_peers_closed", "Connections that ended, by reason", ["reason"])
OFFERS_REFUSED = Counter("livegrain_offers_refused", "Offers that were malformed or past a limit")
RECEIVED_BYTES = Counter("livegrain_received_bytes", "Bytes of video packets")
RECEIVED_FRAMES = Counter("livegrain_received_frames", "Frames decoded", ["codec"])
LOST_PACKETS = Counter("livegrain_lost_packets", "Video packets that were asked for again")
DROPPED_FRAMES = Counter("livegrain_undecoded_frames", "Frames not decoded, by reason", ["reason"])
RECEIVED_FPS = Histogram(
    "livegrain_received_fps",
    "Frame rate of each connection, sampled every second",
    buckets=(1, 5, 10, 13, 17, 25, 35),
)
RECEIVED_BITRATE = Histogram(
    "livegrain_received_bitrate_bps",
    "Bitrate of each connection, sampled every second",
    buckets=(100e3, 250e3, 500e3, 1e6, 2e6, 4e6),
)
RECEIVED_PIXELS = Histogram(
    "livegrain_received_pixels",
    "Frame size of each connection, sampled every second",
    buckets=(320 * 240, 480 * 360, 640 * 480, 1280 * 720, 1920 * 1080),
)
SOCKET_WAIT = Histogram(
    "livegrain_socket_wait_seconds",
    "Longest wait of a packet in the UDP socket, sampled every second",
    buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 3),
)
