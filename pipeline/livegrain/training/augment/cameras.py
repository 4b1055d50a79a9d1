"""What differs between honest cameras: framing, steadiness, light and picture quality.

Both classes get the same changes, so that none of them can become a sign of an attack.
"""

import math
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.messages import Floats, Image
from livegrain.spec import SERVING_FPS
from livegrain.video import Frame
from livegrain.video.codec import Channel

_FACE_PX = 64, 300
_LONGEST_PX, _SHORTEST_PX = 640, 16
_LUMA = np.array([[0.299, 0.587, 0.114]])


class Scene(NamedTuple):
    rgb: Image
    face: Box


def to_floats(picture: Image) -> Floats:
    return picture.astype(np.float32) / np.float32(255)


def to_bytes(picture: NDArray[Any]) -> Image:
    return cast(Image, np.rint(np.clip(picture, 0, 1) * 255).astype(np.uint8))


def saturated(picture: NDArray[Any], factor: float) -> NDArray[Any]:
    return cv2.transform(picture, factor * np.eye(3) + (1 - factor) * _LUMA)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def reframed(scene: Scene, sides: float, most_zoom: float, rng: Generator) -> Scene:
    """About `sides` face sides of the scene: off centre, in another shape, and perhaps mirrored.

    The face's new size is drawn at random. Faces on screens are smaller, which must be no clue.
    """
    (height, width), face = scene.rgb.shape[:2], scene.face
    stretch = log_uniform(rng, 0.8, 1.25)
    span = np.clip(sides * face.side * np.array([stretch, 1 / stretch]), 1, (width, height))
    centre = rng.normal((face.x, face.y), 0.08 * face.side)
    left, top = np.clip(centre - span / 2, 0, (width, height) - span).astype(int).tolist()
    zoom = min(log_uniform(rng, *_FACE_PX) / face.side, most_zoom, _LONGEST_PX / span.max())
    size = [max(_SHORTEST_PX, 2 * round(length * zoom / 2)) for length in span]
    part = scene.rgb[top : top + int(span[1]), left : left + int(span[0])]
    rgb = cv2.resize(part, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    face = Box(face.x - left, face.y - top, face.side).zoomed(zoom)
    if rng.random() < 0.5:
        rgb, face = cv2.flip(rgb, 1), face._replace(x=size[0] - face.x)
    return Scene(cast(Image, rgb), face)


def relit(picture: Image, rng: Generator) -> Image:
    """Another exposure, white balance, contrast and saturation, and often a bad one."""
    kind = rng.random()
    low, high = (1.3, 2.4) if kind < 0.3 else (0.3, 0.7) if kind < 0.45 else (0.75, 1.3)
    gains = log_uniform(rng, low, high) * rng.lognormal(0, 0.15 if rng.random() < 0.3 else 0.04, 3)
    curves = to_bytes(np.linspace(0, 1, 256)[:, None] ** rng.lognormal(0, 0.15) * gains)
    saturation = 0 if rng.random() < 0.12 else rng.lognormal(0, 0.2)
    return saturated(cv2.LUT(picture, curves[None]), saturation)


def shaken(scene: Scene, rng: Generator) -> Image:
    """Tilted and smeared. Otherwise only attacks, which are held in a hand, would look so."""
    rgb, face = scene
    tilt = cv2.getRotationMatrix2D((face.x, face.y), rng.normal(0, 8), 1)
    tilted = cv2.warpAffine(rgb, tilt, rgb.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    sweep = np.rint(rng.normal(0, 0.025 * face.side, 2)).astype(int)
    reach = np.abs(sweep).max()
    smear = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(smear, (reach - sweep).tolist(), (reach + sweep).tolist(), (1,))
    return cast(Image, cv2.filter2D(tilted, -1, smear / smear.sum()))


def filmed(scene: Scene, rng: Generator) -> tuple[Frame, Box]:
    """Any of shaken, relit and out of focus; then through a codec, and found by a detector."""
    rgb, face = scene
    if rng.random() < 0.25:
        rgb = shaken(scene, rng)
    if rng.random() < 0.6:
        rgb = relit(rgb, rng)
    if rng.random() < 0.15:
        rgb = cast(Image, cv2.GaussianBlur(rgb, (0, 0), face.side * rng.uniform(0.004, 0.015)))
    bitrate_bps = round(log_uniform(rng, 3e5, 1.5e6))
    channel = Channel("vp8" if rng.random() < 0.5 else "h264", SERVING_FPS, bitrate_bps)
    (frame,) = channel.send(Frame.from_rgb(rgb))
    x, y = rng.normal((face.x, face.y), 0.04 * face.side).tolist()
    return frame, Box(x, y, face.side * rng.lognormal(0, 0.06))
