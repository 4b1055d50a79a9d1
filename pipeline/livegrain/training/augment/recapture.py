"""Simulated attacks: a live picture on a phone or on paper, held up in a room.

Real attacks mostly show other people than the live clips do. These show the same people, so a
face, its clothes and its room stop predicting the label. They train; they are never evidence.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from livegrain.messages import Image
from livegrain.training.augment.cameras import relit, saturated, to_bytes, to_floats


def held_up(picture: Image, room: Image, rng: Generator) -> Image:
    """Both are RGB squares of one size. An edge of the screen or the sheet is always in view."""
    side = len(picture)
    shown, behind = to_floats(picture), to_floats(room)
    on_screen = rng.random() < 0.7
    surface = _screen(shown, behind, rng) if on_screen else _paper(shown, rng)
    scene = _blurred(behind, rng.uniform(0, 1.5)) * rng.uniform(0.4, 1)

    left, right = rng.permutation([rng.uniform(0.08, 0.27), rng.uniform(-0.05, 0.27)])
    top, bottom = rng.uniform(-0.3, 0.15, 2)
    corners = _corners(side, left, top, right, bottom, rng)
    border = np.zeros((side, side, 1), np.uint8)
    if on_screen or rng.random() < 0.5:
        width_px = round(side * rng.uniform(0.03, 0.12))
        cv2.polylines(border, [corners], True, (255,), width_px, cv2.LINE_AA)
    shade = rng.uniform(0, 0.12) if on_screen else rng.uniform(0.6, 0.95)
    scene += (shade - scene) * to_floats(border)
    return _overlaid(scene, surface, corners)


def held_before(picture: Image, holder: Image, rng: Generator) -> Image:
    """A photo with no border that hides all or part of its holder's face, but not their body."""
    side, kind = len(picture), rng.random()
    aside = rng.choice((-1, 1)) * rng.uniform(0.15, 0.3) if rng.random() < 0.4 else 0
    shift = np.c_[np.eye(2), (aside * side, rng.uniform(-0.12, 0.05) * side)]
    moved = cv2.warpAffine(holder, shift, (side, side), borderMode=cv2.BORDER_REPLICATE)
    shown, scene = to_floats(picture), to_floats(np.asarray(moved))
    if kind < 0.3:
        surface = _paper(shown, rng)
    else:
        surface = _screen(shown, scene, rng) if kind < 0.45 else to_floats(relit(picture, rng))
    across, down = rng.uniform(0.18, 0.32), rng.uniform(0.13, 0.3)
    return _overlaid(scene, surface, _corners(side, across, down, across, down, rng))


def _overlaid(scene: NDArray[Any], surface: NDArray[Any], corners: NDArray[Any]) -> Image:
    inside = np.zeros((*scene.shape[:2], 1), np.uint8)
    cv2.fillConvexPoly(inside, corners, (255,), cv2.LINE_AA)
    return to_bytes(_blurred(scene + (surface - scene) * to_floats(inside), 0.6))


def _corners(
    side: int, left: float, top: float, right: float, bottom: float, rng: Generator
) -> NDArray[Any]:
    """A slightly turned and skewed rectangle, in pixels, from margins that are shares of `side`."""
    corners = np.array([(left, top), (1 - right, top), (1 - right, 1 - bottom), (left, 1 - bottom)])
    turn = cv2.getRotationMatrix2D((0.5, 0.5), rng.normal(0, 5), 1)
    turned = (corners + rng.normal(0, 0.015, (4, 2))) @ turn[:, :2].T + turn[:, 2]
    return np.asarray(turned * side, np.int32)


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
