"""Circular LBP with no tricks, to hold the kernels to."""

import numpy as np

from livegrain.features.ring import ring


def plain_bits(plane, points, radius):
    """bool (points, interior rows, interior columns), in 64-bit integers."""
    rows, columns = (side - 2 * radius for side in plane.shape)
    wide = np.pad(plane, (0, 1)).astype(np.int64)

    def shifted(down, right):
        return wide[radius + down :, radius + right :][:rows, :columns]

    bits = []
    for row, column, weights in ring(points, radius):
        corners = [shifted(row + down, column + right) for down in (0, 1) for right in (0, 1)]
        point = sum(weight * corner for weight, corner in zip(weights, corners, strict=True))
        bits.append(point >= sum(weights) * shifted(0, 0))
    return np.array(bits)
