"""Where a face is, in a frame's pixels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from livegrain.faces.limits import LIMITS
from livegrain.messages import Floats

PROFILE_TURN = LIMITS.profile_turn


class Box(NamedTuple):
    """A square about its centre. A face's box runs from brow to chin and cheek to cheek."""

    x: float
    y: float
    side: float

    def scaled(self, factor: float) -> "Box":
        return Box(self.x, self.y, self.side * factor)

    def zoomed(self, factor: float) -> "Box":
        """The same place in a frame `factor` times the size."""
        return Box(self.x * factor, self.y * factor, self.side * factor)

    def distance(self, other: "Box") -> float:
        """Between the centres, in units of this box's side."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.side

    def towards(self, other: "Box", share: float) -> "Box":
        return Box(*(a + (b - a) * share for a, b in zip(self, other, strict=True)))


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """`points` is (6, 2): eye, eye, nose tip, mouth, ear, ear; pairs from the picture's left."""

    box: Box
    score: float
    points: Floats

    @property
    def turn(self) -> float:
        """The nose's offset from midway between the ears, in face sides."""
        _, _, nose, _, ear, other_ear = (complex(x, y) for x, y in self.points.tolist())
        across = other_ear - ear
        offset = (nose - (ear + other_ear) / 2) * across.conjugate() / max(abs(across), 1e-3)
        return offset.real / self.box.side
