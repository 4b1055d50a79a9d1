"""Footage as the server would receive it from a browser.

A video call's codec halves the fine detail that texture features measure, so a model must be
trained and calibrated through one.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Literal, cast

import av
from av.video.reformatter import VideoReformatter

from livegrain.spec import SERVING_FPS, bitrate_for
from livegrain.video import Frame
from livegrain.video.sampler import Sampler

Codec = Literal["vp8", "h264"]
CodecChoice = Literal["vp8", "h264", "none"]

_SERVING_PIXELS = 640 * 480

# Real-time settings like a browser's, with no look-ahead: each frame comes out as it goes in.
# A negative cpu-used fixes libvpx's effort, which would otherwise follow the machine's load.
_ENCODERS = {
    "vp8": ("libvpx", {"deadline": "realtime", "cpu-used": "-8", "lag-in-frames": "0"}),
    "h264": ("libx264", {"preset": "superfast", "tune": "zerolatency", "profile": "baseline"}),
}


def through_codec(
    frames: Iterable[Frame],
    codec: CodecChoice,
    fps: float = SERVING_FPS,
    bitrate_bps: int | None = None,
) -> Iterator[Frame]:
    """Thins to `fps`, shrinks to the area of 640x480 if larger, encodes and decodes.

    `bitrate_bps` is for 640x480, and by default what a browser is asked for at that `fps`. Smaller
    pictures get the same bits per pixel. Times are kept.
    """
    channel = Channel(codec, fps, bitrate_bps)
    return (received for frame in frames for received in channel.send(frame))


class Channel:
    """An encoder joined to a decoder. With the codec `none`, every frame passes untouched."""

    def __init__(self, codec: CodecChoice, fps: float, bitrate_bps: int | None) -> None:
        self._codec, self._fps, self._bitrate_bps = codec, fps, bitrate_bps
        self._sampler = Sampler(fps)
        self._scale = VideoReformatter().reformat
        self._size, self._count = (0, 0), 0

    def send(self, frame: Frame) -> list[Frame]:
        """The frame as it arrives, or nothing if it is not sent."""
        if self._codec == "none":
            return [frame]
        if not self._sampler.keeps(frame.time_s):
            return []
        if (size := camera_size(frame.width, frame.height)) != self._size:
            self._size = size
            self._encoder = camera_encoder(self._codec, *size, self._fps, self._bitrate_bps)
            self._decoder = av.CodecContext.create(self._codec, "r")
            self._decoder.thread_count = 1
        picture = self._scale(frame.to_av(), *size, interpolation="AREA", threads=1)
        picture.pts = self._count
        self._count += 1
        return [
            Frame.from_av(decoded, frame.time_s, frame.arrived_s)
            for packet in self._encoder.encode(picture)
            for decoded in self._decoder.decode(packet)
        ]


def thinned(frames: Iterable[Frame], fps: float) -> Iterator[Frame]:
    """The frames that a camera limited to `fps` would send."""
    sampler = Sampler(fps)
    return (frame for frame in frames if sampler.keeps(frame.time_s))


def camera_size(width: int, height: int, max_pixels: int = _SERVING_PIXELS) -> tuple[int, int]:
    """The same shape with even sides, shrunk to about `max_pixels` if larger."""
    shrink = min(1.0, math.sqrt(max_pixels / (width * height)))
    return max(2, round(width * shrink / 2) * 2), max(2, round(height * shrink / 2) * 2)


def camera_encoder(
    codec: Codec, width: int, height: int, fps: float, bitrate_bps: int | None
) -> av.VideoCodecContext:
    name, options = _ENCODERS[codec]
    rate_bps = max(10_000, round(bitrate_for(fps, bitrate_bps) * width * height / _SERVING_PIXELS))
    encoder = cast(av.VideoCodecContext, av.CodecContext.create(name, "w"))
    encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
    encoder.framerate = Fraction(fps).limit_denominator(1001)
    encoder.time_base = 1 / encoder.framerate
    encoder.bit_rate = rate_bps
    encoder.gop_size = 3000
    encoder.thread_count = 1
    encoder.options = options | dict.fromkeys(("minrate", "maxrate", "bufsize"), str(rate_bps))
    return encoder
