"""One upright picture as limited-range BT.601 4:2:0 planes, which is what browsers send."""

import threading
from dataclasses import dataclass
from typing import Self, cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from livegrain.messages import Image

MAX_PIXELS = 4096 * 2304
MIN_SIDE_PX = 16
_BT601_TAGS = (2, 5, 6)  # FFmpeg's unspecified, BT.470BG and SMPTE 170M


class _Converter(threading.local):
    """Setting up FFmpeg's scaler costs more than running it, and threads cannot share one."""

    def __init__(self) -> None:
        self.reformat = VideoReformatter().reformat


_converter = _Converter()


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """`time_s` is the sender's clock and `arrived_s` the receiver's. Both sides of `y` are even."""

    time_s: float
    arrived_s: float
    y: Image
    u: Image
    v: Image

    @classmethod
    def from_av(cls, frame: av.VideoFrame, time_s: float, arrived_s: float) -> Self:
        """Views of the decoder's own planes, unless they need converting or turning."""
        quarter_turns = round(frame.rotation / 90) % 4
        if (
            frame.format.name != "yuv420p"
            or frame.color_range == ColorRange.JPEG
            or frame.colorspace not in _BT601_TAGS
        ):
            frame = _converter.reformat(
                frame,
                format="yuv420p",
                dst_colorspace=Colorspace.ITU601,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
        rows, columns = frame.height // 2, frame.width // 2
        y, u, v = frame.planes
        planes = [_view(y, 2 * rows, 2 * columns), _view(u, rows, columns), _view(v, rows, columns)]
        if quarter_turns:
            planes = [np.ascontiguousarray(np.rot90(plane, quarter_turns)) for plane in planes]
        return cls(time_s, arrived_s, *planes)

    @classmethod
    def from_rgb(cls, rgb: Image, time_s: float = 0.0) -> Self:
        """`rgb` is uint8 (height, width, 3). An odd last row or column is dropped."""
        even = np.ascontiguousarray(rgb[: rgb.shape[0] // 2 * 2, : rgb.shape[1] // 2 * 2])
        return cls.from_av(av.VideoFrame.from_ndarray(even, format="rgb24"), time_s, time_s)

    @property
    def width(self) -> int:
        return int(self.y.shape[1])

    @property
    def height(self) -> int:
        return int(self.y.shape[0])

    def i420(self) -> Image:
        """The planes end to end: uint8 (height * 3 / 2, width)."""
        return np.concatenate([self.y, self.u, self.v], axis=None).reshape(-1, self.width)

    def rgb(self) -> Image:
        """uint8 (height, width, 3)."""
        return cast(Image, cv2.cvtColor(self.i420(), cv2.COLOR_YUV2RGB_I420))

    def to_av(self) -> av.VideoFrame:
        """A copy for an encoder, with no timestamp."""
        return av.VideoFrame.from_ndarray(self.i420(), format="yuv420p")


def _view(plane: VideoPlane, rows: int, columns: int) -> Image:
    padded = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return padded[:rows, :columns]
