"""A short clip made to last, for load tests. Played in a loop it would be called `looping`."""

import itertools
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from livegrain.messages import Image
from livegrain.video import Frame

# The least and the most that is played onwards, and then back. Equal runs would be a loop.
_RUNS_S = ((1, 0.8, 1.5), (-1, 0.2, 0.55))
_SWAY_WIDTHS = 0.012  # the deviation of the picture's place
_SWAY_S = 1.0  # the time in which it forgets where it was


def endless(frames: Sequence[Frame], fps: float) -> Iterator[Frame]:
    """The frames as they are, and then back and forth with random turns and a slight sway.

    It has no cut, and is the same each time. The sway is in whole pixels, so texture is kept.
    """
    random = np.random.default_rng(0)
    kept = math.exp(-1 / (fps * _SWAY_S))
    sway = np.zeros(2)
    for count, index in enumerate(_path(len(frames), fps, random)):
        frame = frames[index]
        if count >= len(frames):
            sway = kept * sway + random.normal(0, _SWAY_WIDTHS * math.sqrt(1 - kept**2), 2)
        right_px, down_px = (round(share * frame.width) for share in sway)
        y, u, v = (
            _shifted(plane, right_px // step, down_px // step)
            for plane, step in ((frame.y, 1), (frame.u, 2), (frame.v, 2))
        )
        yield Frame(count / fps, count / fps, y, u, v)


def _path(count: int, fps: float, random: np.random.Generator) -> Iterator[int]:
    yield from range(count)
    lap = [*range(count), *range(count - 2, 0, -1)]
    place = count - 1
    for direction, least_s, most_s in itertools.cycle(_RUNS_S):
        for _ in range(math.ceil(random.uniform(least_s, most_s) * fps)):
            place += direction
            yield lap[place % len(lap)]


def _shifted(plane: Image, right_px: int, down_px: int) -> Image:
    if not (right_px or down_px):
        return plane
    matrix = np.array([[1.0, 0, right_px], [0, 1, down_px]])
    size, edge = plane.shape[::-1], cv2.BORDER_REPLICATE
    return np.asarray(cv2.warpAffine(plane, matrix, size, None, cv2.INTER_NEAREST, edge), np.uint8)
