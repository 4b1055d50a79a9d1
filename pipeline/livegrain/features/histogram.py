"""Histograms of byte planes."""

import numpy as np

from livegrain.features.jit import kernel
from livegrain.messages import Floats, Image


@kernel
def histograms(planes: Image, levels: int, bins: int) -> Floats:
    """(planes, bins), each summing to 1. A value v below `levels` falls in v * bins // levels."""
    count, height, width = planes.shape
    totals = np.zeros((count, bins), np.int64)
    for plane in range(count):
        # Neighbours are often equal. With one table, each increment would wait for the last.
        tables = np.zeros((4, 256), np.uint32)
        a, b, c, d = tables[0], tables[1], tables[2], tables[3]
        for y in range(height):
            row = planes[plane, y]
            for x in range(width // 4):
                a[row[4 * x]] += 1
                b[row[4 * x + 1]] += 1
                c[row[4 * x + 2]] += 1
                d[row[4 * x + 3]] += 1
            for value in row[width // 4 * 4 :]:
                a[value] += 1
        for value in range(levels):
            totals[plane, value * bins // levels] += a[value] + b[value] + c[value] + d[value]
    return (totals / (height * width)).astype(np.float32)
