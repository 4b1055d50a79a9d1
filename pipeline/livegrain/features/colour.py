"""The channels of a crop in each colour space.

The values are exactly those of OpenCV's `RGB2HSV_FULL` and `RGB2YCrCb`. Converting straight to
planes takes under half the time of converting and then splitting.
"""

from collections.abc import Sequence

import numpy as np

from livegrain.features.jit import kernel
from livegrain.messages import Image
from livegrain.spec import ColourSpace

CHANNEL_NAMES = {"hsv": ("H", "S", "V"), "ycbcr": ("Y", "Cb", "Cr"), "rgb": ("R", "G", "B")}

# Numba widens every integer to 64 bits unless told, which would halve the vector lanes.
_int, _short = np.int32, np.int16


def channels(rgb: Image, spaces: Sequence[ColourSpace]) -> Image:
    """uint8 (3 per space, height, width). Hue spans 0-255, and YCbCr is full-range BT.601."""
    source = _split(np.ascontiguousarray(rgb).ravel())
    planes = np.empty((len(spaces), *source.shape), np.uint8)
    for index, space in enumerate(spaces):
        if space == "rgb":
            planes[index] = source
        else:
            (_hsv if space == "hsv" else _ycbcr)(source, planes[index])
    return planes.reshape(-1, *rgb.shape[:2])


@kernel
def _split(pixels: Image) -> Image:
    planes = np.empty((3, len(pixels) // 3), np.uint8)
    red, green, blue = planes[0], planes[1], planes[2]
    for i in range(len(red)):
        red[i], green[i], blue[i] = pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2]
    return planes


@kernel
def _hsv(rgb: Image, out: Image) -> None:
    red, green, blue, hue, saturation, value = rgb[0], rgb[1], rgb[2], out[0], out[1], out[2]
    for i in range(len(red)):
        r, g, b = _int(red[i]), _int(green[i]), _int(blue[i])
        top = max(r, g, b)
        span = _int(top - min(r, g, b))
        sixths = _int(r - g + 4 * span)
        sixths = _int(b - r + 2 * span) if top == g else sixths
        sixths = _int(g - b) if top == r else sixths
        per_span = _int(np.rint(np.float32(256 << 12) / np.float32(_int(6 * max(span, _int(1))))))
        per_top = _int(np.rint(np.float32(255 << 12) / np.float32(max(top, _int(1)))))
        hue[i] = _int(sixths * per_span + 2048) >> 12
        saturation[i] = _int(span * per_top + 2048) >> 12
        value[i] = top


@kernel
def _ycbcr(rgb: Image, out: Image) -> None:
    red, green, blue, luma, cb, cr = rgb[0], rgb[1], rgb[2], out[0], out[1], out[2]
    half, centre = 1 << 13, 128 << 14
    # Three short loops vectorise better than one.
    for i in range(len(red)):
        luma[i] = _int(4899 * red[i] + 9617 * green[i] + 1868 * blue[i] + half) >> 14
    for i in range(len(red)):
        cb[i] = _int(9241 * _short(_short(blue[i]) - _short(luma[i])) + centre + half) >> 14
    for i in range(len(red)):
        level = _int(11682 * _short(_short(red[i]) - _short(luma[i])) + centre + half) >> 14
        cr[i] = max(_short(0), min(_short(255), _short(level)))
