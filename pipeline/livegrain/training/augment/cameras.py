"""What differs between honest cameras: framing, steadiness, light and picture quality.

Both classes get the same changes, so that none of them can become a sign of an attack.
"""

import math
from typing import Any, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.faces.crop import Region, rectangle_in, resample
from livegrain.messages import Floats, Image
from livegrain.video import Frame


def to_floats(picture: Image) -> Floats:
    return picture.astype(np.float32) / np.float32(255)


def to_bytes(picture: NDArray[Any]) -> Image:
    return cast(Image, np.rint(np.clip(picture, 0, 1) * 255).astype(np.uint8))


def saturated(picture: NDArray[Any], factor: float) -> NDArray[Any]:
    grey = picture.mean(axis=2, keepdims=True)
    return np.asarray(grey + (picture - grey) * factor)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def reframed(frame: Frame, box: Box, scale: float, size_px: int, rng: Generator) -> Image:
    """A wide crop, off centre, perhaps mirrored, and stretched as by another shape of frame."""
    x, y = rng.normal((box.x, box.y), 0.1 * box.side).tolist()
    stretch = log_uniform(rng, 0.8, 1.25)
    across = rectangle_in(frame, Box(x, y, box.side * scale * stretch))
    down = rectangle_in(frame, Box(x, y, box.side * scale / stretch))
    region = Region(across.left, down.top, across.width, down.height)
    picture = resample(frame, region, size_px, size_px).rgb()
    return np.ascontiguousarray(picture[:, ::-1]) if rng.random() < 0.5 else picture


def relit(picture: Image, rng: Generator) -> Image:
    """Another exposure, white balance, contrast and saturation. One in five is badly exposed."""
    exposure = log_uniform(rng, 0.3, 1.7) if rng.random() < 0.2 else rng.lognormal(-0.05, 0.15)
    gains = exposure * rng.lognormal(0, 0.05, 3)
    lit = to_floats(picture) ** rng.lognormal(0, 0.15) * gains
    return to_bytes(saturated(lit, rng.lognormal(0, 0.15)))


def degraded(picture: Image, rng: Generator) -> Image:
    """As if the face were smaller, the sensor noisier and the codec harsher."""
    side = round(len(picture) * rng.uniform(0.45, 1.3))
    noise = rng.normal(0, rng.uniform(0, 0.02), (side, side, 1))
    noisy = to_bytes(to_floats(resized(picture, side)) + noise)
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96)))
    coded = cv2.imencode(".jpg", noisy[..., ::-1], quality)[1]
    return resized(cast(Image, cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB)), len(picture))


def shaken(picture: Image, rng: Generator) -> Image:
    """Tilted and smeared. Otherwise only attacks, which are held in a hand, would look so."""
    side = len(picture)
    tilt = cv2.getRotationMatrix2D((side / 2, side / 2), rng.normal(0, 10), 1.05)
    sweep = rng.normal(0, 0.025 * side, 2)
    moments = [
        cv2.warpAffine(picture, tilt + shift, (side, side), borderMode=cv2.BORDER_REFLECT)
        for shift in (np.c_[np.zeros((2, 2)), share * sweep] for share in np.linspace(-0.5, 0.5, 7))
    ]
    return to_bytes(np.mean(moments, axis=0) / 255)


def resized(picture: Image, side_px: int) -> Image:
    method = cv2.INTER_AREA if side_px < len(picture) else cv2.INTER_LINEAR
    return cast(Image, cv2.resize(picture, (side_px, side_px), interpolation=method))


def from_another_camera(picture: Image, rng: Generator) -> Image:
    """Any of shaken, relit and degraded, or none."""
    if rng.random() < 0.35:
        picture = shaken(picture, rng)
    if rng.random() < 0.5:
        picture = relit(picture, rng)
    return degraded(picture, rng) if rng.random() < 0.4 else picture
