"""Cutting away the black bars that a camera or an editor puts round a picture of another shape.

To a model they look like the edges of a screen, and to the quality gates like a dark room.
"""

from typing import NamedTuple

import numpy as np

from livegrain.messages import Image
from livegrain.video.frame import Frame

_BLACK_LEVEL = 22  # black is 16, and a codec leaves a little noise on it
_RINGING_PX = 4  # a codec smears the picture this far into a bar
_MIN_SHARE, _MAX_SHARE = 0.02, 0.4  # of the frame, for one bar
_SAMPLES = 32  # along a bar
_SETTLE_S = 1.0


class Bars(NamedTuple):
    """The even thickness of each of the two bars at the sides, and of each above and below."""

    side_px: int = 0
    top_px: int = 0

    @classmethod
    def of(cls, frame: Frame) -> "Bars":
        if frame.y[0, 0] > _BLACK_LEVEL or frame.y[-1, -1] > _BLACK_LEVEL:
            return cls()
        return cls(_thickness_px(frame.y), _thickness_px(frame.y.T))

    def cut_from(self, frame: Frame) -> Frame:
        if not any(self):
            return frame

        def plane(pixels: Image, step: int) -> Image:
            side, top = self.side_px // step, self.top_px // step
            return pixels[top : len(pixels) - top, side : pixels.shape[1] - side]

        planes = plane(frame.y, 1), plane(frame.u, 2), plane(frame.v, 2)
        return Frame(frame.time_s, frame.arrived_s, *planes)


def _thickness_px(luma: Image) -> int:
    """Of the bars at the left and right. A dark room differs: its edges are ragged and unequal."""
    rows = luma[:: max(1, len(luma) // _SAMPLES)] > _BLACK_LEVEL
    lit, width = rows.any(axis=0), luma.shape[1]
    left, right = int(lit.argmax()), int(lit[::-1].argmax())
    inner = max(left, right) + _RINGING_PX
    if abs(left - right) > 2 * _RINGING_PX or not _MIN_SHARE < left / width < _MAX_SHARE:
        return 0
    straight = np.count_nonzero(rows[:, [inner, -1 - inner]]) >= rows.any(axis=1).sum()
    return inner // 2 * 2 if straight else 0


class BarTrimmer:
    """For one video. The cut holds still while the bars do, and never hides what they show."""

    def __init__(self) -> None:
        self._bars = Bars()
        self._size = (0, 0)
        self._since_s = 0.0  # when the cut last agreed with the frame

    def trim(self, frame: Frame) -> Frame:
        size = frame.width, frame.height
        found = Bars.of(frame)
        agrees = all(abs(a - b) <= 2 * _RINGING_PX for a, b in zip(found, self._bars, strict=True))
        if size != self._size or not (agrees or self._holds(frame, found)):
            self._bars, self._size, agrees = found, size, True
        if agrees:
            self._since_s = frame.arrived_s
        return self._bars.cut_from(frame)

    def _holds(self, frame: Frame, found: Bars) -> bool:
        """Through a dark moment the cut stays, and new bars must last before they are cut."""
        side, top = (max(0, px - 3 * _RINGING_PX) for px in self._bars)
        y = frame.y[::4, ::4]
        side, top = side // 4, top // 4
        strips = y[:, :side], y[:, y.shape[1] - side :], y[:top], y[len(y) - top :]
        if any(strip.max(initial=0) > _BLACK_LEVEL for strip in strips):
            return False
        return not any(found) or frame.arrived_s - self._since_s < _SETTLE_S
