"""From the frames of one face to its bursts. Serving, `analyze` and training all use this."""

import numpy as np

from livegrain.bursts import CropBurst
from livegrain.faces.box import Box
from livegrain.faces.continuity.baseline import Baseline
from livegrain.faces.crop import picture_crops
from livegrain.faces.schedule import PictureSchedule
from livegrain.messages import Floats, Image, Stamp
from livegrain.spec import CaptureSpec
from livegrain.video import Frame


class BurstBuilder:
    """The index never goes back, and skips one at every interruption, so no window spans one."""

    def __init__(self, spec: CaptureSpec) -> None:
        self._spec = spec
        self._crops: list[Image] = []
        self._textures: list[Floats] = []
        self._index = 0
        self._next_index: int | None = None  # the index that would neighbour the last burst
        self.begin_epoch()

    def begin_epoch(self) -> None:
        self._schedule, self._baseline = PictureSchedule(), Baseline()
        self.interrupt()
        self._suspected = False
        self.has_sent = False  # a burst in this epoch

    def interrupt(self) -> None:
        """Frames are missing, so those on either side must share no window."""
        self._crops, self._textures = [], []
        self._schedule.interrupted()
        if self._index == self._next_index:
            self._index += 1

    def suspect(self) -> None:
        """Makes the next window count as changed, whatever the baseline says."""
        self._suspected = True

    def add(
        self, stamp: Stamp, frame: Frame, box: Box, crop: Image, texture: Floats, doubt: bool
    ) -> CropBurst | None:
        """Given the frame's `face_crop` and `texture_at`, the burst that it completes, if any."""
        self._crops.append(crop)
        self._textures.append(texture)
        if len(self._crops) < self._spec.features.burst_frames:
            return None
        index, schedule, pictures, changed = self._index, self._schedule, {}, False
        if index == self._next_index:
            changed = self._baseline.departs(self._textures, doubt) or self._suspected
            self._suspected = False
            if schedule.due(index, stamp.at_s, changed or doubt):
                pictures = picture_crops(frame, box, self._spec.pictures)
        crops, self.has_sent = np.stack(self._crops), True
        self._crops, self._textures = [], []
        self._next_index = self._index = index + 1
        return CropBurst(
            stamp=stamp,
            index=index,
            frames=crops,
            pictures=pictures,
            pictures_index=schedule.index if self._spec.pictures else None,
            routine=bool(pictures) and schedule.routine,
            changed=changed,
        )
