"""An exam sitting made from one person's recording, with interruptions drawn onto it.

The person and their movements are real. The drinks, absences, passers-by and lamps are simulated.
"""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from livegrain.faces.box import Box
from livegrain.spec import SERVING_FPS
from livegrain.video import Frame
from livegrain_workers.player.endless import endless
from testbed.effects import covered, dimmed, shifted
from testbed.watching import detector

# The least and the most seconds that each lasts.
KINDS = {"drink": (2, 5), "lean": (2, 12), "writing": (4, 12), "passer": (3, 6), "light": (10, 20)}
BETWEEN_S = (15, 35)
_EASE_S = 0.7


def _outline(frame: Frame, box: Box) -> np.ndarray:
    """From 0 to 1, where a person with this face would be."""
    mask = np.zeros(frame.y.shape, np.float32)
    x, y, side = (round(value) for value in box)
    cv2.ellipse(mask, (x, y - side // 6), (round(0.75 * side), side), 0, 0, 360, 1, -1)
    cv2.ellipse(mask, (x, y + 2 * side), (round(1.6 * side), round(1.4 * side)), 0, 0, 360, 1, -1)
    return cv2.blur(mask, (15, 15))


def _over(back: Frame, front: Frame, mask: np.ndarray) -> Frame:
    def plane(name: str, weights: np.ndarray) -> np.ndarray:
        return cv2.blendLinear(getattr(front, name), getattr(back, name), weights, 1 - weights)

    half = np.ascontiguousarray(mask[::2, ::2])
    return replace(back, y=plane("y", mask), u=plane("u", half), v=plane("v", half))


def _emptied(frame: Frame, mask: np.ndarray) -> Frame:
    """The room, with its own colours spread over the person."""

    def plane(pixels: np.ndarray) -> np.ndarray:
        hole = (cv2.resize(mask, (40, 30)) > 0).astype(np.uint8)
        filled = cv2.inpaint(cv2.resize(pixels, (40, 30)), hole, 3, cv2.INPAINT_TELEA)
        return cv2.resize(filled, pixels.shape[::-1])

    return _over(frame, replace(frame, y=plane(frame.y), u=plane(frame.u), v=plane(frame.v)), mask)


def _moved(frame: Frame, box: Box, right_px: float, down_px: float) -> Frame:
    there = Box(box.x + right_px, box.y + down_px, box.side)
    room = _emptied(frame, _outline(frame, box))
    return _over(room, shifted(frame, right_px, down_px), _outline(frame, there))


def _passing(frame: Frame, box: Box, other: tuple[Frame, Box], share: float) -> Frame:
    """Someone with a face two thirds the size walks by, behind the person."""
    (picture, face), side = other, 0.65 * box.side
    there = Box(share * (frame.width + 2 * side) - side, box.y - 0.2 * box.side, side)
    zoom = side / face.side
    matrix = np.array([[zoom, 0, there.x - zoom * face.x], [0, zoom, there.y - zoom * face.y]])
    rgb = cv2.warpAffine(picture.rgb(), matrix, frame.y.shape[::-1], None, 1, cv2.BORDER_REPLICATE)
    mask = _outline(frame, there) * (1 - _outline(frame, box))
    return _over(frame, Frame.from_rgb(rgb, frame.time_s), mask)


def _interrupted(frame: Frame, box: Box, kind: str, at_s: float, length_s: float, other) -> Frame:
    eased = min(at_s, length_s - at_s, _EASE_S) / _EASE_S
    match kind:
        case "drink":
            return covered(frame, box, 0, (235, 235, 225), 2 - 1.6 * eased, 0.9)
        case "lean":
            return _moved(frame, box, eased * (frame.width - box.x + box.side), 0)
        case "writing":
            return _moved(frame, box, 0, eased * (frame.height - box.y + 0.1 * box.side))
        case "passer":
            return _passing(frame, box, other, at_s / length_s)
    return dimmed(frame, 1.5)  # a lamp is switched off, and later on again


def sitting(
    frames: list[Frame], other: tuple[Frame, Box], seconds: float, seed: int
) -> Iterator[tuple[Frame, str | None]]:
    """Each frame at the served rate, and the interruption that it is part of."""
    rng = random.Random(seed)
    kinds = itertools.cycle(rng.sample(sorted(KINDS), len(KINDS)))
    kind, start_s, end_s, box = None, 0.0, 0.0, None
    for frame in itertools.islice(endless(frames, SERVING_FPS), round(seconds * SERVING_FPS)):
        if frame.time_s >= end_s:
            kind, start_s = next(kinds), end_s + rng.uniform(*BETWEEN_S)
            end_s = start_s + rng.uniform(*KINDS[kind])
        if frame.time_s >= start_s and kind != "light":
            box = next((face.box for face in detector().scan(frame)), box)
        if frame.time_s < start_s or (box is None and kind != "light"):
            yield frame, None
        else:
            at_s = frame.time_s - start_s
            yield _interrupted(frame, box, kind, at_s, end_s - start_s, other), kind
