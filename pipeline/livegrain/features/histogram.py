"""Histograms of byte planes."""

from functools import cache

import numpy as np

from livegrain.features.jit import kernel
from livegrain.messages import Floats, Image


def histograms(planes: Image, levels: int, bins: int) -> Floats:
    """(planes, bins), each summing to 1. A value v below `levels` falls in v * bins // levels."""
    return _histograms(planes.reshape(len(planes), -1), _bin_of(levels, bins), bins)


@cache
def _bin_of(levels: int, bins: int) -> Image:
    return (np.arange(levels) * bins // levels).astype(np.uint8)


@kernel
def _histograms(planes: Image, bin_of: Image, bins: int) -> Floats:
    count, size = planes.shape
    totals, counts = np.empty(256, np.uint32), np.zeros((count, bins), np.uint32)
    for plane in range(count):
        pixels = planes[plane].ravel()
        # Neighbours are often equal. With one table, each increment would wait for the last.
        tables = np.zeros((8, 256), np.uint32)
        for word in pixels[: size // 8 * 8].view(np.uint64):
            for byte in range(8):
                tables[byte, word >> np.uint64(8 * byte) & np.uint64(255)] += 1
        for value in pixels[size // 8 * 8 :]:
            tables[0, value] += 1
        for value in range(256):
            total = np.uint32(0)
            for byte in range(8):
                total = np.uint32(total + tables[byte, value])
            totals[value] = total
        for value in range(len(bin_of)):
            counts[plane, bin_of[value]] += totals[value]
    return (counts / size).astype(np.float32)
