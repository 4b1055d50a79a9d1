"""A flat picture held in a hand: turned, bent, brought nearer or slid sideways."""

import math
from dataclasses import replace

import cv2
import numpy as np


def held(frame, box, yaw_deg=0.0, pitch_deg=0.0, zoom=1.0, slide=0.0, bend=0.0, shear=0.0):
    """The frame as a photo, three face sides from the lens and moved about the face.

    `bend` curves it away from the lens at both sides, with a radius of `1 / bend` face sides.
    `slide` is in face sides.
    """
    yaw, pitch = math.radians(yaw_deg), math.radians(pitch_deg)
    # Each column of the photo stays a straight line, so the warp is inverted one column at a time.
    along = np.linspace(-2.5, 2.5, 400) / max(1, 1.7 * bend)
    curve = max(bend, 1e-4)
    x, depth = np.sin(curve * along) / curve, (1 - np.cos(curve * along)) / curve
    x, depth = x * math.cos(yaw) - depth * math.sin(yaw), x * math.sin(yaw) + depth * math.cos(yaw)
    scale = zoom * 3 / np.maximum(3 + depth, 0.3)
    seen = np.maximum.accumulate(x * scale)

    def plane(pixels, step):
        rows, columns = (np.arange(length, dtype=np.float32) * step for length in pixels.shape)
        down, across = (rows[:, None] - box.y) / box.side, (columns - box.x) / box.side - slide
        down = down / np.interp(across, seen, scale)
        down = down / np.maximum(math.cos(pitch) + down * math.sin(pitch) / 3, 0.1)
        across = np.interp(across, seen, along) - shear * down
        maps = ((box.x + across * box.side) / step, (box.y + down * box.side) / step)
        x_map, y_map = (each.astype(np.float32) for each in maps)
        return cv2.remap(pixels, x_map, y_map, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    return replace(frame, y=plane(frame.y, 1), u=plane(frame.u, 2), v=plane(frame.v, 2))
