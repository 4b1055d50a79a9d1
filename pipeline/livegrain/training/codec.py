"""Footage as the server would receive it from a browser.

A video call's codec halves the fine detail that texture features measure, so a model must be
trained and calibrated through one.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from typing import Literal, cast

import av
import numpy as np

from livegrain.video import Frame

Codec = Literal["vp8", "h264"]

SERVING_FPS = 15.0
SERVING_BITRATE_BPS = 750_000
_SERVING_PIXELS = 640 * 480

# Real-time settings like a browser's, with no look-ahead: each frame comes out as it goes in.
# A negative cpu-used fixes libvpx's effort, which would otherwise follow the machine's load.
_ENCODERS = {
    "vp8": ("libvpx", {"deadline": "realtime", "cpu-used": "-8", "lag-in-frames": "0"}),
    "h264": ("libx264", {"preset": "superfast", "tune": "zerolatency", "profile": "baseline"}),
}


def through_codec(
    frames: Iterable[Frame],
    codec: Codec,
    fps: float = SERVING_FPS,
    bitrate_bps: int = SERVING_BITRATE_BPS,
) -> Iterator[Frame]:
    """Thins to `fps`, shrinks to the area of 640x480 if larger, encodes and decodes.

    `bitrate_bps` is for 640x480; smaller pictures get the same bits per pixel. Times are kept.
    """
    for (height, width), run in groupby(_thinned(frames, fps), lambda frame: frame.y.shape):
        shrink = min(1.0, (_SERVING_PIXELS / (width * height)) ** 0.5)
        width, height = (max(2, round(side * shrink / 2) * 2) for side in (width, height))
        encoder = _encoder(codec, width, height, fps, bitrate_bps)
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
        decoder.thread_count = 1
        for count, frame in enumerate(run):
            picture = _picture(frame).reformat(width, height, interpolation="AREA")
            picture.pts = count
            for packet in encoder.encode(picture):
                for decoded in decoder.decode(packet):
                    yield Frame.from_av(decoded, frame.time_s, frame.arrived_s)


def _thinned(frames: Iterable[Frame], fps: float) -> Iterator[Frame]:
    due_s = -np.inf
    for frame in frames:
        if frame.time_s >= due_s - 0.25 / fps:
            due_s = max(due_s, frame.time_s - 0.25 / fps) + 1 / fps
            yield frame


def _picture(frame: Frame) -> av.VideoFrame:
    height, width = (side // 2 for side in frame.y.shape)
    planes = frame.y[: 2 * height, : 2 * width], frame.u[:height, :width], frame.v[:height, :width]
    packed = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, 2 * width)
    return av.VideoFrame.from_ndarray(packed, "yuv420p")


def _encoder(
    codec: Codec, width: int, height: int, fps: float, bitrate_bps: int
) -> av.VideoCodecContext:
    name, options = _ENCODERS[codec]
    rate_bps = max(10_000, round(bitrate_bps * width * height / _SERVING_PIXELS))
    encoder = cast(av.VideoCodecContext, av.CodecContext.create(name, "w"))
    encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
    encoder.framerate = Fraction(fps).limit_denominator(1001)
    encoder.time_base = 1 / encoder.framerate
    encoder.bit_rate = rate_bps
    encoder.gop_size = 3000
    encoder.thread_count = 1
    encoder.options = options | dict.fromkeys(("minrate", "maxrate", "bufsize"), str(rate_bps))
    return encoder
