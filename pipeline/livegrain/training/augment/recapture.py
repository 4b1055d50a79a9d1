"""Simulated attacks: a live face on paper or a screen, cut out and held before a real body.

Real attacks mostly show other people than the live clips do. These show the same people, so a
face, its clothes and its room stop predicting the label. They train; they are never evidence.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from livegrain.training.augment.cameras import Scene, saturated, to_bytes, to_floats

_PICTURE_SIDES = 2.2  # of the face, so that the largest cut-out fits


def held_before(holder: Scene, shown: Scene, rng: Generator) -> Scene:
    """A mask or a photo with no border, which hides its holder's face but not their body."""
    face = holder.face
    px = max(8, round(_PICTURE_SIDES * face.side))
    zoom = face.side / shown.face.side
    x, y = px / 2 - zoom * shown.face.x, px / 2 - zoom * shown.face.y
    move = np.array([[zoom, 0, x], [0, zoom, y]])
    picture = cv2.warpAffine(shown.rgb, move, (px, px), borderMode=cv2.BORDER_REFLECT)
    levels = to_floats(np.asarray(picture))
    on_paper = rng.random() < 0.7
    surface = to_bytes(_paper(levels, rng) if on_paper else _screen(levels, levels[::-1], rng))

    shape = np.zeros((px, px), np.uint8)
    width = face.side * rng.uniform(0.95, 1.15)
    outline = (px / 2, px / 2 - 0.12 * face.side), (width, 1.4 * width), rng.normal(0, 4)
    if on_paper and rng.random() < 0.6:
        cv2.ellipse(shape, outline, (255,), -1, cv2.LINE_AA)
    else:
        corners = (cv2.boxPoints(outline) - px / 2) * rng.uniform(1.05, 1.35) + px / 2
        cv2.fillConvexPoly(shape, corners.astype(np.int32), (255,), cv2.LINE_AA)

    centre = rng.normal((face.x, face.y), 0.06 * face.side)
    place, size = np.c_[np.eye(2), centre - px / 2], holder.rgb.shape[1::-1]
    placed = cv2.warpAffine(surface, place, size)
    cover = to_floats(np.asarray(cv2.warpAffine(shape, place, size)))
    rgb = np.asarray(cv2.blendLinear(placed, holder.rgb, cover, 1 - cover), np.uint8)
    return Scene(rgb, face._replace(x=float(centre[0]), y=float(centre[1])))


def _screen(picture: NDArray[Any], room: NDArray[Any], rng: Generator) -> NDArray[Any]:
    """A second tone curve, a cool cast and raised blacks; often glare, a reflection or moire."""
    side = len(picture)
    face_level = max(float(picture[side // 3 : -side // 3, side // 3 : -side // 3].mean()), 0.15)
    exposed = np.clip(picture * (rng.uniform(0.45, 0.75) / face_level) ** 0.7, 0, 1)
    steepness, middle = rng.uniform(1.5, 3.5), rng.uniform(0.3, 0.5)
    black, white = math.tanh(-steepness * middle), math.tanh(steepness * (1 - middle))
    shown = (np.tanh(steepness * (exposed - middle)) - black) / (white - black)
    shown = saturated(shown, rng.uniform(0.7, 1.25)) * rng.lognormal((-0.02, 0, 0.05), 0.04)

    veil = rng.uniform(0, 0.15) * (1 + _ramp(side, rng))
    if rng.random() < 0.4:
        edge = np.tanh((_ramp(side, rng) - rng.uniform(-0.1, 0.35)) * rng.uniform(4, 40))
        veil += rng.uniform(0.05, 0.3) * (1 + edge) / 2
    veil = veil * rng.lognormal((-0.1, -0.1, 0.15), 0.12)
    if rng.random() < 0.4:
        veil += rng.uniform(0.1, 0.35) * _blurred(room, rng.uniform(1, 4)) ** 2
    shown += veil * (1 - shown)

    if rng.random() < 0.25:
        bent = _ramp(side, rng) + rng.uniform(0, 0.6) * _ramp(side, rng) ** 2
        phase = bent * math.tau * side / rng.uniform(3, 14) + np.arange(3) * rng.uniform(0, 2)
        shown *= 1 + rng.uniform(0.015, 0.06) * np.sin(phase)
    return _blurred(shown, rng.uniform(0, 1))


def _paper(picture: NDArray[Any], rng: Generator) -> NDArray[Any]:
    """Ink's narrow gamut, uneven light, and the grain that is left of a halftone at this size."""
    inked = saturated(picture, 0 if rng.random() < 0.15 else rng.uniform(0.4, 1)).clip(0, 1)
    black, white = rng.uniform(0.08, 0.28), rng.uniform(0.65, 0.95)
    sheet = (black + inked ** rng.uniform(0.6, 1.1) * (white - black)) * rng.lognormal(0, 0.04, 3)
    light = 1 + rng.uniform(0, 0.4) * _ramp(len(picture), rng)
    grain = _blurred(rng.normal(1, 0.03, picture.shape[:2]), 0.7)[..., None]
    return np.asarray(sheet * light * grain)


def _ramp(side: int, rng: Generator) -> NDArray[Any]:
    """(side, side, 1): from -0.5 to 0.5 across the picture, in a random direction."""
    angle, steps = rng.uniform(0, math.tau), np.linspace(-0.5, 0.5, side)
    return np.asarray(np.add.outer(steps * math.sin(angle), steps * math.cos(angle))[..., None])


def _blurred(picture: NDArray[Any], sigma_px: float) -> NDArray[Any]:
    return cv2.GaussianBlur(picture, (0, 0), max(sigma_px, 0.1))
