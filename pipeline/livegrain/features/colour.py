"""The channels of a crop in each colour space."""

from collections.abc import Sequence

import cv2
import numpy as np

from livegrain.messages import Image
from livegrain.spec import ColourSpace

CHANNEL_NAMES = {"hsv": ("H", "S", "V"), "ycbcr": ("Y", "Cb", "Cr"), "rgb": ("R", "G", "B")}


def channels(rgb: Image, spaces: Sequence[ColourSpace]) -> Image:
    """uint8 (3 per space, height, width). Hue spans 0-255, and YCbCr is full-range BT.601."""
    planes = np.empty((3 * len(spaces), *rgb.shape[:2]), np.uint8)
    for space, (first, second, third) in zip(
        spaces, planes.reshape(-1, 3, *rgb.shape[:2]), strict=True
    ):
        if space == "hsv":
            cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), [first, second, third])
        elif space == "ycbcr":
            cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb), [first, third, second])
        else:
            cv2.split(rgb, [first, second, third])
    return planes
