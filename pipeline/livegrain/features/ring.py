"""Where the P points of a circular LBP lie, and their bilinear weights as small integers."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

# A weight is a byte, and a weighted sum of signed bytes must fit 16 bits.
MAX_WEIGHT_SUM = 255


class Point(NamedTuple):
    """The 2x2 pixels round a point: the top left one's offset, and weights in reading order."""

    row: int
    column: int
    weights: tuple[int, ...]


@cache
def ring(points: int, radius_px: int) -> tuple[Point, ...]:
    """Point 0 is to the right of the centre, and the rest follow anticlockwise."""
    angles = (2 * math.pi * index / points for index in range(points))
    # Rounding puts the points on the axes exactly on their pixels.
    return tuple(
        _point(round(-radius_px * math.sin(angle), 5), round(radius_px * math.cos(angle), 5))
        for angle in angles
    )


def _point(y: float, x: float) -> Point:
    """Each point takes the common denominator that fits its four weights best.

    Against a fixed denominator of 255, that halves the pixels that differ from floating point.
    """
    row, column = math.floor(y), math.floor(x)
    down, right = y - row, x - column
    exact = np.outer([1 - down, down], [1 - right, right]).ravel()
    tries = np.rint(np.arange(4, MAX_WEIGHT_SUM + 1)[:, None] * exact)
    tries = tries[tries.sum(axis=1) <= MAX_WEIGHT_SUM]
    # Rounded, so that noise cannot give different winners to points that mirror each other.
    errors = np.abs(tries / tries.sum(axis=1, keepdims=True) - exact).max(axis=1).round(9)
    return Point(row, column, tuple(int(weight) for weight in tries[errors.argmin()]))
