"""How much the person in one frame differs from the person in another, a moment later.

It compares the colours of hair, clothes and surroundings, which change little with pose. It cannot
recognise anyone, and nothing is kept from it.
"""

import numpy as np

from livegrain.faces.box import Box
from livegrain.faces.kernels import sample_grid, spread_distances
from livegrain.faces.track.patch import find_patch, patch_at
from livegrain.messages import Floats
from livegrain.video import Frame

# Offset downwards, width and height, in face sides: the hair, the chest, and all around.
_ZONES = ((-0.65, 0.9, 0.4), (1.15, 1.8, 0.8), (0.2, 3.0, 3.0))
_WEIGHTS = (0.25, 0.5, 0.25)
_SAMPLES = 16


def appearance_distance(before: Frame, was: Box, after: Frame, box: Box) -> float:
    """Roughly in grey levels. It is halved for an identical face, and doubled for an unlike one."""
    shifts = spread_distances(_colours(before, was), _colours(after, box))
    shifts = shifts.reshape(len(_ZONES), -1).mean(axis=1)
    _, likeness = find_patch(after, box, patch_at(before, was))
    return float(shifts @ _WEIGHTS) * (1.3 - likeness) / 0.6


def _colours(frame: Frame, box: Box) -> Floats:
    """Each zone's Y, U and V samples: (zones * 3, samples)."""
    grids = []
    for zone in _ZONES:
        down, width, height = (box.side * length for length in zone)
        left, top = box.x - width / 2, box.y + down - height / 2
        grids.append(sample_grid(frame.y, left, top, width, height, _SAMPLES))
        for chroma in (frame.u, frame.v):
            grids.append(sample_grid(chroma, left / 2, top / 2, width / 2, height / 2, _SAMPLES))
    return np.array(grids).reshape(len(grids), -1)
