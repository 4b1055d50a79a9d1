"""The grey descriptors of Chingovska, Anjos and Marcel (2012), as Idiap's Bob defines them.

Neighbours 0 to 7 start at the top left and run clockwise, and neighbour 0 is the highest bit.
A tie sets the bit, and the border gets no code.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from livegrain.features.histogram import histograms
from livegrain.features.jit import kernel
from livegrain.features.ring import ring
from livegrain.messages import Floats, Image

_ROWS = (0, 0, 0, 1, 2, 2, 2, 1)
_COLUMNS = (0, 1, 2, 2, 2, 1, 0, 0)


@kernel
def _shifted(face: Image, row: int, column: int) -> Image:
    """A copy of one neighbour of every interior pixel, flat, so that the loops vectorise."""
    height, width = face.shape[0] - 2, face.shape[1] - 2
    flat = np.empty(height * width, np.uint8)
    for y in range(height):
        source, target = face[y + row, column:], flat[y * width :]
        for x in range(width):
            target[x] = source[x]
    return flat


@kernel
def _neighbours(face: Image) -> tuple[Image, list[Image], Image]:
    """The centres, their eight neighbours, and zeroed codes."""
    centre = _shifted(face, 1, 1)
    return centre, [_shifted(face, _ROWS[p], _COLUMNS[p]) for p in range(8)], np.zeros_like(centre)


@kernel
def _append_bit(codes: Image, values: NDArray[Any], thresholds: NDArray[Any]) -> None:
    for i in range(len(codes)):
        codes[i] = 2 * codes[i] + (values[i] >= thresholds[i])


@kernel
def lbp(face: Image) -> Image:
    """Each neighbour against the centre."""
    centre, around, codes = _neighbours(face)
    for p in range(8):
        _append_bit(codes, around[p], centre)
    return codes.reshape(face.shape[0] - 2, -1)


@kernel
def tlbp(face: Image) -> Image:
    """Transitional: each neighbour against the next."""
    _, around, codes = _neighbours(face)
    for p in range(8):
        _append_bit(codes, around[p], around[(p + 1) % 8])
    return codes.reshape(face.shape[0] - 2, -1)


@kernel
def mlbp(face: Image) -> Image:
    """Modified: each neighbour against the mean of all nine pixels."""
    centre, around, codes = _neighbours(face)
    total = centre.astype(np.uint16)
    for values in around:
        for i in range(len(codes)):
            total[i] += values[i]
    # A whole number reaches the mean exactly when it reaches the mean rounded up.
    for i in range(len(codes)):
        centre[i] = np.uint16(total[i] + 8) // 9
    for p in range(8):
        _append_bit(codes, around[p], centre)
    return codes.reshape(face.shape[0] - 2, -1)


@kernel
def dlbp(face: Image) -> Image:
    """Direction-coded: for each line through the centre, the larger step, then the same sign."""
    centre, around, codes = _neighbours(face)
    for p in range(4):
        near, far = around[p], around[p + 4]
        for i in range(len(codes)):
            a, b = np.int16(near[i]) - np.int16(centre[i]), np.int16(far[i]) - np.int16(centre[i])
            codes[i] = 4 * codes[i] + 2 * (abs(a) >= abs(b)) + (a * b >= 0)
    return codes.reshape(face.shape[0] - 2, -1)


OPERATORS = {"lbp": lbp, "tlbp": tlbp, "dlbp": dlbp, "mlbp": mlbp}


def patterns(face: Image, points: int, radius_px: int) -> NDArray[np.uint16]:
    """Circular patterns of up to 16 points, `radius_px` smaller than `face` on every side."""
    height, width = face.shape
    flat = _patterns(face.ravel(), _taps(points, radius_px), width, radius_px)
    return flat.reshape(-1, width)[: height - 2 * radius_px, : width - 2 * radius_px]


@cache
def _taps(points: int, radius_px: int) -> NDArray[np.int64]:
    return np.array([(row, column, *weights) for row, column, weights in ring(points, radius_px)])


@kernel
def _patterns(
    pixels: Image, taps: NDArray[np.int64], width: int, radius_px: int
) -> NDArray[np.uint16]:
    """Treats the face as one long row. The last columns of the result mean nothing."""
    padded = np.concatenate((pixels, np.zeros(width + 2 * radius_px + 1, np.uint8)))
    codes = np.zeros(len(pixels) - 2 * radius_px * width, np.uint16)
    centre = padded[radius_px * width + radius_px :]
    for tap in taps:
        upper = padded[(radius_px + tap[0]) * width + radius_px + tap[1] :]
        lower = upper[width:]
        a, b, c, d = np.uint16(tap[2]), np.uint16(tap[3]), np.uint16(tap[4]), np.uint16(tap[5])
        for i in range(len(codes)):
            point = np.uint16(a * upper[i] + b * upper[i + 1] + c * lower[i] + d * lower[i + 1])
            codes[i] = 2 * codes[i] + (point >= np.uint16((a + b + c + d) * centre[i]))
    return codes


@cache
def u2_table(points: int) -> Image:
    """Pattern to bin: the uniform patterns in rising order, then one bin for all the rest."""
    every = np.arange(1 << points)
    changes = every ^ (every >> 1 | (every & 1) << (points - 1))
    uniform = sum(changes >> bit & 1 for bit in range(points)) <= 2
    table: Image = np.where(uniform, np.cumsum(uniform) - 1, np.sum(uniform)).astype(np.uint8)
    return table


def _u2_histograms(blocks: NDArray[np.uint8 | np.uint16], points: int = 8) -> Floats:
    bins = points * (points - 1) + 3
    labels = u2_table(points).take(blocks)
    return histograms(labels.reshape(-1, *labels.shape[-2:]), bins, bins).ravel()


def _nine_blocks(codes: NDArray[Any], block_px: int, stride_px: int) -> NDArray[Any]:
    """The codes that each block would get alone: those of a radius of 1, less its own border."""
    every = sliding_window_view(codes, (block_px - 2, block_px - 2))
    return every[::stride_px, ::stride_px][:3, :3]


def operator_features(face: Image, operator: str, per_block: bool) -> Floats:
    """59 values for a square grey face, or 531 for its nine blocks (21 px each in 64 px)."""
    codes = OPERATORS[operator](face)
    third = len(face) // 3
    return _u2_histograms(_nine_blocks(codes, third, third) if per_block else codes)


def maatta_features(face: Image) -> Floats:
    """Määttä's 833: (16, 2) on the face, (8, 1) on nine overlapping blocks, (8, 2) on the face."""
    blocks = _nine_blocks(patterns(face, 8, 1), len(face) // 2, len(face) // 4)
    return np.concatenate(
        [
            _u2_histograms(patterns(face, 16, 2), 16),
            _u2_histograms(blocks),
            _u2_histograms(patterns(face, 8, 2)),
        ]
    )


def block_histograms(grey: Image, blocks: int) -> Floats:
    """LBP's u2 histograms in a square grid of blocks, which must divide the interior evenly."""
    codes = lbp(grey)
    px = len(codes) // blocks
    return _u2_histograms(codes.reshape(blocks, px, blocks, px).swapaxes(1, 2))
