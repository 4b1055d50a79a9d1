"""The whole picture at a size where noise averages out and a comparison costs microseconds."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from livegrain.faces.box import Box
from livegrain.faces.limits import LIMITS
from livegrain.messages import Image
from livegrain.video import Frame

CELLS = 48

Cells = tuple[slice, slice]
EVERYWHERE: Cells = (slice(None), slice(None))


@dataclass(frozen=True, slots=True, eq=False)
class Thumbnail:
    """`luma` is uint8 (CELLS, CELLS) whatever the frame's shape."""

    frame: Frame
    luma: Image

    @classmethod
    def of(cls, frame: Frame) -> Self:
        sampled = cv2.resize(frame.y, (4 * CELLS, 4 * CELLS))
        halved = cv2.resize(sampled, (2 * CELLS, 2 * CELLS), interpolation=cv2.INTER_AREA)
        luma = cv2.resize(halved, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        return cls(frame, np.asarray(luma))

    def cells(self, box: Box) -> Cells:
        """The cells under `box`: at least one, even where it lies outside the frame."""

        def span(centre: float, length: int) -> slice:
            start = min(max(int((centre - box.side / 2) / length * CELLS), 0), CELLS - 1)
            return slice(start, max(int((centre + box.side / 2) / length * CELLS), start) + 1)

        return span(box.y, self.frame.height), span(box.x, self.frame.width)

    def difference(self, other: Self, cells: Cells = EVERYWHERE) -> float:
        """The mean absolute difference, in grey levels."""
        mine = self.luma[cells]
        return cv2.norm(mine, other.luma[cells], cv2.NORM_L1) / mine.size

    def changed(self, other: Self, cells: Cells = EVERYWHERE) -> NDArray[np.bool_]:
        return cv2.absdiff(self.luma[cells], other.luma[cells]) > LIMITS.changed_levels

    def changed_share(self, other: Self, cells: Cells = EVERYWHERE) -> float:
        changed = self.changed(other, cells)
        return np.count_nonzero(changed) / changed.size

    def same_shape(self, other: Self) -> bool:
        """False once a phone is turned: places in the two pictures then cannot be compared."""
        a, b = self.frame, other.frame
        return abs(a.width * b.height / (a.height * b.width) - 1) < 0.02

    def seconds_since(self, earlier: Self) -> float:
        """By the sender's clock or the receiver's, whichever makes it longer."""
        now, then = self.frame, earlier.frame
        return max(now.time_s - then.time_s, now.arrived_s - then.arrived_s)
