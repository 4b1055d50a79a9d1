"""RTP payloads to pictures, inline and on one thread.

A damaged picture would read as a change of texture, so after any loss or error nothing is decoded
until the next key frame.
"""

import re
from collections.abc import Sequence

import av
from aiortc.codecs.h264 import h264_depayload, h264_is_keyframe
from aiortc.codecs.vpx import vp8_depayload, vp8_is_keyframe

from livegrain.video import MIN_SIDE_PX
from livegrain_workers.ingest.rtc import metrics
from livegrain_workers.ingest.rtc.limits import Closure, Hangup

_H264_SPS = re.compile(rb"\0\0\x01[\x27\x47\x67]")


def _h264_starts_afresh(data: bytes) -> bool:
    """Parameters come first, so a key frame that has them has not lost its first slices."""
    return h264_is_keyframe(data) and _H264_SPS.search(data) is not None


_FORMATS = {"h264": (h264_depayload, _h264_starts_afresh), "vp8": (vp8_depayload, vp8_is_keyframe)}


class Decoder:
    def __init__(self, codec: str, max_pixels: int) -> None:
        self.needs_keyframe = True
        self._codec = codec
        self._max_pixels = max_pixels
        self._depayload, self._is_keyframe = _FORMATS[codec]
        context = av.CodecContext.create(codec, "r")
        assert isinstance(context, av.VideoCodecContext)
        context.thread_count = 1
        context.options = {
            "flags": "+low_delay",
            "err_detect": "explode",
            # FFmpeg counts padded rows and columns; the exact limit is applied below.
            "max_pixels": str(max_pixels * 5 // 4),
        }
        self._context = context

    def decode(self, payloads: Sequence[bytes]) -> av.VideoFrame | None:
        """The picture in one frame's payloads, or None if there is no sound one."""
        try:
            data = b"".join(map(self._depayload, payloads))
            if not data or (self.needs_keyframe and not self._is_keyframe(data)):
                metrics.DROPPED_FRAMES.labels("awaiting_keyframe").inc()
                return None
            if self._codec == "vp8" and vp8_is_keyframe(data):
                self._check_size(*_vp8_size(data))
            pictures = self._context.decode(av.Packet(data))
        except (ValueError, av.FFmpegError):
            pictures = []
        self._check_size(self._context.width, self._context.height)
        self.needs_keyframe = not pictures or pictures[-1].is_corrupt
        if self.needs_keyframe:
            metrics.DROPPED_FRAMES.labels("corrupt").inc()
            return None
        if min(pictures[-1].width, pictures[-1].height) < MIN_SIDE_PX:
            raise Hangup(Closure.FRAME_TOO_SMALL)
        return pictures[-1]

    def _check_size(self, width: int, height: int) -> None:
        if width * height > self._max_pixels:
            raise Hangup(Closure.FRAME_TOO_LARGE)


def _vp8_size(keyframe: bytes) -> tuple[int, int]:
    """RFC 6386, 9.1. FFmpeg's VP8 decoder forgets a size that it has refused."""
    return (
        int.from_bytes(keyframe[6:8], "little") & 0x3FFF,
        int.from_bytes(keyframe[8:10], "little") & 0x3FFF,
    )
