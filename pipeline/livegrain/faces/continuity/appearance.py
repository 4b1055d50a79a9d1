"""How one frame looks: the texture and colours of the head and shoulders, and the whole picture.

None changes with brightness. They cannot recognise anyone, and they stay in ingest's memory.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.continuity.limits import LIMITS
from livegrain.faces.kernels import sample_grid
from livegrain.faces.thumbnail import Thumbnail
from livegrain.features.grey import block_histograms
from livegrain.messages import Floats, Image
from livegrain.video import Frame

_BLACK_LEVEL, _GREY_LEVEL = 16, 128
_BANDS, _COLOUR_CELLS = 4, 16  # colours are compared in bands: hair, face, neck and chest


def texture_at(frame: Frame, box: Box) -> Floats:
    """The square roots of the blocks' LBP histograms, end to end. Its length is 1."""
    grey = _region(frame.y, box, LIMITS.blocks * LIMITS.block_px + 2)
    shares: Floats = block_histograms(grey.astype(np.uint8), LIMITS.blocks) / LIMITS.blocks**2
    return np.sqrt(shares)


def texture_distance(one: Floats, other: Floats) -> float:
    return cv2.norm(one, other, cv2.NORM_L2SQR)


def _region(plane: Image, box: Box, cells: int) -> Floats:
    side = box.side * LIMITS.region_sides
    left, top = box.x - side / 2, box.y + LIMITS.region_drop_sides * box.side - side / 2
    return sample_grid(plane, left, top, side, side, cells)


def _relative(levels: Floats, brightness: Floats) -> Floats:
    return levels / np.float32(max(cv2.mean(brightness)[0], LIMITS.darkest_levels))


def _mean_difference(one: Floats, other: Floats) -> float:
    return cv2.norm(one, other, cv2.NORM_L1) / one.size


@dataclass(frozen=True, eq=False)
class Appearance:
    time_s: float
    aspect: float
    texture: Floats
    thumbnail: Image
    planes: tuple[Floats, Floats, Floats]  # Y, U and V of the head and shoulders, coarsely

    @classmethod
    def of(cls, now: Thumbnail, box: Box) -> Self:
        frame, half = now.frame, box.zoomed(0.5)
        y = _region(frame.y, box, _COLOUR_CELLS)
        u, v = (_region(plane, half, _COLOUR_CELLS) for plane in (frame.u, frame.v))
        aspect = frame.width / frame.height
        return cls(frame.arrived_s, aspect, texture_at(frame, box), now.luma, (y, u, v))

    def distance(self, other: Self) -> float:
        """A geometric mean, so it is large only if both the person and the picture differ.

        A moving head changes little within its own region, and a box that slips changes no pixel.
        """
        brightness = _mean_difference(self._colours[0], other._colours[0])
        colour = 2 * _mean_difference(self._colours[1:], other._colours[1:])
        # Once a phone is turned, places in the two pictures cannot be compared.
        turned = not math.isclose(self.aspect, other.aspect, rel_tol=0.02)
        scene = brightness if turned else _mean_difference(self._scene, other._scene)
        return _combined(texture_distance(self.texture, other.texture), scene, brightness, colour)

    # Most frames follow smoothly and are never compared, so these wait until they are needed.
    @cached_property
    def _scene(self) -> Floats:
        light = self.thumbnail.astype(np.float32) - _BLACK_LEVEL
        return _relative(light, light)

    @cached_property
    def _colours(self) -> Floats:
        """Sorted, so that a mean difference is the Wasserstein distance: (planes, samples)."""
        y, u, v = self.planes
        levels = np.stack([y - _BLACK_LEVEL, u - _GREY_LEVEL, v - _GREY_LEVEL])
        return np.sort(_relative(levels, levels[0]).reshape(3, _BANDS, -1)).reshape(3, -1)


def _combined(*parts: float) -> float:
    terms = zip(parts, LIMITS.noise, LIMITS.weights, strict=True)
    return math.prod(math.pow(part + noise, weight) for part, noise, weight in terms)


STILL_DISTANCE = _combined(0, 0, 0, 0)
