"""Groups live clips by how dark the skin looks on camera, which mixes skin tone with light."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
from skimage.color import rgb2lab

from benchmarks.model_card.verdicts import Outcome, errors
from livegrain.faces.crop import face_crop
from livegrain.features.frame import crop_rgb
from livegrain.training.datasets.clips import Clip
from livegrain.video import read_frames
from testbed.watching import detector

# The least individual typology angle of each group, in degrees.
_GROUPS = {"light, over 28": 28, "tan or brown, -30 to 28": -30, "dark, under -30": -math.inf}
_CHEEKS = np.s_[28:40, 12:52]  # of a 64 px face


def _group(clip: Clip) -> str | None:
    for frame in islice(read_frames(clip.path), 8, None, 4):
        if faces := detector().detect(frame):
            cheeks = crop_rgb(face_crop(frame, faces[0].box, 64))[_CHEEKS]
            lightness, _, yellow = np.median(rgb2lab(cheeks), axis=(0, 1))
            angle = math.degrees(math.atan2(lightness - 50, max(yellow, 1)))
            return next(name for name, least in _GROUPS.items() if angle > least)
    return None


def by_skin_tone(found: Sequence[Outcome]) -> str:
    group = {clip: _group(clip) for clip in {o.clip for o in found if o.clip.is_live}}
    rows = {
        f"{name} ({[*group.values()].count(name)} clips)": [
            o for o in found if group.get(o.clip) == name
        ]
        for name in _GROUPS
    }
    return errors("typology angle of the cheeks", rows)
