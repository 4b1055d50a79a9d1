"""A face crop's vector."""

import cv2
import numba
import numpy as np
from livegrain.features.colour import channels
from livegrain.messages import Floats, Image
from livegrain.spec import FeatureSpec


@numba.njit(cache=True)
def _values(planes, bins, points, radius):
    n, h, w = planes.shape
    out = np.zeros((n, bins + points + 2), np.float32)
    m = w - 2 * radius
    for c in range(n):
        im = planes[c].astype(np.float32)
        for v in planes[c].ravel():
            out[c, v * bins // 256] += 1 / (h * w)
        for y in range(radius, h - radius):
            ones = np.zeros(m, np.int32)
            turns = np.zeros(m, np.int32)
            last = np.zeros(m, np.int32)
            mid = im[y, radius:]
            for p in range(points):
                dy = round(-radius * np.sin(2 * np.pi * p / points), 5)
                dx = round(radius * np.cos(2 * np.pi * p / points), 5)
                y0 = int(np.floor(dy))
                x0 = int(np.floor(dx))
                fy = np.float32(dy - y0)
                fx = np.float32(dx - x0)
                a = im[y + y0, radius + x0 :]
                b = im[y + y0, radius + int(np.ceil(dx)) :]
                d = im[y + int(np.ceil(dy)), radius + x0 :]
                e = im[y + int(np.ceil(dy)), radius + int(np.ceil(dx)) :]
                k = np.int32(p > 0)
                for x in range(m):
                    t = a[x] + fx * (b[x] - a[x])
                    u = d[x] + fx * (e[x] - d[x])
                    bit = np.int32(t + fy * (u - t) >= mid[x])
                    ones[x] += bit
                    turns[x] += (bit ^ last[x]) & k
                    last[x] = bit
            for x in range(m):
                out[c, bins + (ones[x] if turns[x] <= 2 else points + 1)] += 1 / (
                    m * (h - 2 * radius)
                )
    return out.ravel()


def frame_features(rgb_crop: Image, spec: FeatureSpec = FeatureSpec()) -> Floats:
    return _values(
        channels(rgb_crop, spec.colour_spaces),
        spec.colour_bins,
        spec.lbp_points,
        spec.lbp_radius_px,
    )


def burst_features(i420_crops: Image, spec: FeatureSpec) -> Floats:
    return np.stack(
        [frame_features(cv2.cvtColor(c, cv2.COLOR_YUV2RGB_I420), spec) for c in i420_crops]
    )
