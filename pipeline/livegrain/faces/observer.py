"""One session's frames in, bursts and sightings out."""

import math

import msgspec
import numpy as np

from livegrain.faces.crop import face_crop, wide_crop
from livegrain.faces.detector import FaceDetector
from livegrain.faces.tracker import Tracker
from livegrain.messages import Burst, Image, Observation, Problem, Sighting, Stamp, Wants
from livegrain.spec import CaptureSpec
from livegrain.video import Frame

_NOTHING = Wants()


class Observer:
    def __init__(self, spec: CaptureSpec, detector: FaceDetector, origin: Stamp) -> None:
        self._spec, self._stamp = spec, origin
        self._tracker = Tracker(detector)
        self._due_s = self._said_s = -math.inf
        self._crops: list[Image] = []
        self._index = 0
        self._lost = False

    def push(self, frame: Frame, wants: Wants = _NOTHING) -> list[Observation]:
        period_s = 1 / self._spec.features.fps
        if frame.time_s < self._due_s - period_s / 4:
            return []
        self._due_s = max(self._due_s, frame.time_s - period_s / 2) + period_s
        stamp = msgspec.structs.replace(self._stamp, at_s=frame.arrived_s)
        track = self._tracker.follow(frame)
        if track is None:
            self._crops = []
            self._index += not self._lost
            self._lost = True
            if frame.time_s - self._said_s < 1:
                return []
            self._said_s = frame.time_s
            return [Sighting(stamp, Problem.NO_FACE)]
        seen: list[Observation] = [Sighting(stamp, None)] if self._lost else []
        self._lost = False
        self._crops.append(face_crop(frame, track.box, self._spec.features.crop_px))
        if len(self._crops) == self._spec.features.burst_frames:
            context = self._spec.context
            wide = wide_crop(frame, track.box, context) if context else None
            index = self._index
            seen.append(
                Burst(stamp, index, np.stack(self._crops), wide, index if context else None)
            )
            self._crops = []
            self._index += 1
        return seen
