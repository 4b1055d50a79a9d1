"""Other things behind the head: frames, doors and monitors, or a blurred or virtual background.

Both classes get them. Without them, any straight dark edge near a face would pass for a bezel.
"""

from typing import Any, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.messages import Image
from livegrain.training.augment.cameras import Scene, to_bytes, to_floats

# One side of the neck, shoulder and arm, in face sides from the face's centre.
_BODY = np.array([(0.35, 0.3), (0.4, 0.7), (1.1, 1.0), (1.5, 2), (1.6, 6)])


def with_backdrop(scene: Scene, rng: Generator) -> Scene:
    """About half of the scenes keep their own."""
    kind = rng.random()
    if kind >= 0.55:
        return scene
    behind = (_framed if kind < 0.3 else _virtual if kind < 0.45 else _blurred)(scene, rng)
    person = to_floats(_silhouette(scene, rng))
    return Scene(cast(Image, cv2.blendLinear(scene.rgb, behind, person, 1 - person)), scene.face)


def _framed(scene: Scene, rng: Generator) -> Image:
    behind = scene.rgb.copy()
    corners = _rectangle(scene.face, rng, around=rng.random() < 0.75)
    if rng.random() < 0.25:
        cv2.fillConvexPoly(behind, corners, _paint(rng), cv2.LINE_AA)
    thickness_px = max(1, round(scene.face.side * rng.uniform(0.05, 0.25)))
    cv2.polylines(behind, [corners], True, _paint(rng), thickness_px, cv2.LINE_AA)
    return behind


def _virtual(scene: Scene, rng: Generator) -> Image:
    cells = int(rng.integers(1, 12))
    tint = rng.uniform(0.15, 0.85) + rng.normal(0, 0.12, 3)
    blobs = to_bytes(rng.normal(tint + rng.normal(0, 0.14, (cells, cells, 1)), 0.06))
    behind = cv2.resize(blobs, scene.rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(7)):
        corners = _rectangle(scene.face, rng, around=False)
        cv2.fillConvexPoly(behind, corners, _paint(rng), cv2.LINE_AA)
    return cast(Image, behind)


def _blurred(scene: Scene, rng: Generator) -> Image:
    size = (max(3, round(scene.face.side * rng.uniform(0.06, 0.25))),) * 2
    return cast(Image, cv2.blur(cv2.blur(scene.rgb, size), size))


def _silhouette(scene: Scene, rng: Generator) -> Image:
    """Roughly the head and body, as a video call's own cut-out is rough."""
    (x, y, side), girth = scene.face, rng.uniform(0.8, 1.2)
    mask = np.zeros(scene.rgb.shape[:2], np.uint8)
    head = (x, y - 0.15 * side), (1.15 * side * girth, 1.6 * side * girth), 0
    cv2.ellipse(mask, head, (255,), -1)
    outline = np.vstack([_BODY * (girth, 1), _BODY[::-1] * (-girth, 1)]) * side + (x, y)
    cv2.fillPoly(mask, [outline.astype(np.int32)], (255,))
    return cast(Image, cv2.blur(mask, (max(1, round(side * rng.uniform(0.02, 0.15))),) * 2))


def _rectangle(face: Box, rng: Generator, around: bool) -> NDArray[Any]:
    """Round the head, as a bezel would be, or anywhere near it."""
    centre = rng.normal((face.x, face.y), face.side * np.array((0.12, 0.2) if around else (1.3, 1)))
    size = face.side * (rng.uniform((1.4, 1.9), (3, 4)) if around else rng.uniform(0.5, (2.5, 4)))
    return cv2.boxPoints((centre.tolist(), size.tolist(), rng.normal(0, 2.5))).astype(np.int32)


def _paint(rng: Generator) -> list[int]:
    """More often dark than not."""
    dark = rng.random() < 0.6
    shade = rng.uniform(0, 0.2) if dark else rng.uniform(0.15, 0.95)
    return list(map(int, to_bytes(rng.normal(shade, 0.015 if dark else 0.12, 3))))
