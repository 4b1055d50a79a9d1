"""The loops that run on every frame. On images this small, OpenCV's take twice as long."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from livegrain.features.jit import compile_for, kernel
from livegrain.messages import Floats, Image


@kernel
def _area_taps(source: int, target: int) -> tuple[NDArray[np.uint64], Floats]:
    """For each target pixel, the first source pixel under it and the share of each that follows."""
    ratio = source / target
    taps = min(int(np.ceil(ratio)) + 1, source)
    first, shares = np.empty(target, np.uint64), np.empty((target, taps), np.float32)
    for at in range(target):
        start = min(int(at * ratio), source - taps)
        first[at] = start
        for tap in range(taps):
            covered = min(start + tap + 1, (at + 1) * ratio) - max(start + tap, at * ratio)
            shares[at, tap] = max(covered, 0.0) / ratio
    return first, shares


@kernel
def area_resize(pixels: Image, width: int, height: int) -> Image:
    """Each result pixel is the mean of the area that it covers, as with `cv2.INTER_AREA`."""
    rows, columns = pixels.shape
    first_row, row_shares = _area_taps(rows, height)
    first_column, column_shares = _area_taps(columns, width)
    result = np.empty((height, width), np.uint8)
    line, sums = np.empty(columns, np.float32), np.empty(width, np.float32)
    taps, one, two = column_shares.shape[1], np.uint64(1), np.uint64(2)
    for y in range(height):
        line[:] = 0
        for tap in range(row_shares.shape[1]):
            row, share = pixels[np.int64(first_row[y]) + tap], row_shares[y, tap]
            for x in range(columns):
                line[x] += share * np.float32(row[x])
        # Shrinking by up to half takes three taps, and one pass for them saves half the time.
        unrolled = 3 if taps >= 3 else 0
        sums[:] = 0.5
        for x in range(width if unrolled else 0):
            at = first_column[x]
            sums[x] = (
                np.float32(0.5)
                + column_shares[x, 0] * line[at]
                + column_shares[x, 1] * line[at + one]
                + column_shares[x, 2] * line[at + two]
            )
        for tap in range(unrolled, taps):
            for x in range(width):
                sums[x] += column_shares[x, tap] * line[first_column[x] + np.uint64(tap)]
        out = result[y]
        for x in range(width):
            out[x] = np.int32(sums[x])
    return result


@kernel
def sample_grid(
    pixels: Image, left: float, top: float, width: float, height: float, cells: int
) -> Floats:
    """A rectangle as (cells, cells) means of four pixels each. The border repeats outwards."""
    rows, columns = pixels.shape
    xs = np.empty(2 * cells, np.uint64)
    for at in range(2 * cells):
        xs[at] = min(max(int(left + (at + 0.5) * width / (2 * cells)), 0), columns - 1)
    grid = np.zeros((cells, cells), np.float32)
    for at in range(2 * cells):
        row = pixels[min(max(int(top + (at + 0.5) * height / (2 * cells)), 0), rows - 1)]
        for x in range(cells):
            grid[at // 2, x] += np.float32(np.int32(row[xs[2 * x]]) + row[xs[2 * x + 1]]) / 4
    return grid


compile_for(area_resize, types.Array(types.uint8, 2, "C", readonly=True), types.int64, types.int64)
compile_for(
    sample_grid, types.Array(types.uint8, 2, "A", readonly=True), *[types.float64] * 4, types.int64
)
