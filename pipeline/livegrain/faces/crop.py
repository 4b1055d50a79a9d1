"""The crops that models see. Changing their geometry invalidates every trained bundle."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.kernels import area_resize
from livegrain.messages import Image
from livegrain.spec import PictureSpec
from livegrain.video import Frame


class Region(NamedTuple):
    """A rectangle inside a frame. Every value is even, so it falls on whole chroma samples."""

    left: int
    top: int
    width: int
    height: int


def square_in(frame: Frame, box: Box) -> Region:
    """`box` moved, and if need be shrunk, to lie inside the frame. Padding would be texture."""
    side = min(box.side, frame.width, frame.height)
    return rectangle_in(frame, Box(box.x, box.y, side))


def rectangle_in(frame: Frame, box: Box) -> Region:
    """`box` moved inside the frame, and cut only along an axis where it does not fit."""
    side = max(2, 2 * round(box.side / 2))
    width, height = min(side, frame.width), min(side, frame.height)
    left = min(max(2 * round((box.x - width / 2) / 2), 0), frame.width - width)
    top = min(max(2 * round((box.y - height / 2) / 2), 0), frame.height - height)
    return Region(left, top, width, height)


def resample(frame: Frame, region: Region, width: int, height: int, rough: bool = False) -> Frame:
    """`region` at another, even, size. `rough` shrinks without filtering, which is quicker."""

    def plane(pixels: Image, step: int) -> Image:
        left, top, columns, rows = (value // step for value in region)
        part = pixels[top : top + rows, left : left + columns]
        size = (width // step, height // step)
        if rough or region.width <= width:
            return cast(Image, cv2.resize(part, size))
        return area_resize(np.ascontiguousarray(part), *size)

    planes = plane(frame.y, 1), plane(frame.u, 2), plane(frame.v, 2)
    return Frame(frame.time_s, frame.arrived_s, *planes)


def face_crop(frame: Frame, box: Box, px: int) -> Image:
    """The face's box as I420: uint8 (px * 3 / 2, px)."""
    return resample(frame, square_in(frame, box), px, px).i420()


def picture_crops(frame: Frame, box: Box, specs: Iterable[PictureSpec]) -> dict[str, Image]:
    """What each picture scorer sees, as I420: uint8 (size_px * 3 / 2, size_px).

    Where the frame is too narrow the picture is stretched, so that a bezel stays in view.
    """
    return {
        spec.name: resample(
            frame, rectangle_in(frame, box.scaled(spec.scale)), spec.size_px, spec.size_px
        ).i420()
        for spec in specs
    }
