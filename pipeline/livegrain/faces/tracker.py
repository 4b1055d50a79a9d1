"""One session's face: detected now and then, and followed between."""

import math
from typing import NamedTuple

from livegrain.faces.box import Box, Face
from livegrain.faces.detector import FaceDetector
from livegrain.faces.patch import find_patch, patch_at
from livegrain.video import Frame


class Track(NamedTuple):
    box: Box


class Tracker:
    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self._box: Box | None = None
        self._detected_s = -math.inf

    def follow(self, frame: Frame) -> Track | None:
        since_s = frame.time_s - self._detected_s
        likeness = 0.0
        if self._box:
            self._box, likeness = find_patch(frame, self._box, self._patch)
        if since_s >= (1.0 if likeness > 0.85 else 0.25):
            self._detected_s = frame.time_s
            faces: list[Face] = []
            if box := self._box:
                near = self._detector.detect_near(frame, box)
                faces = [face for face in near if box.distance(face.box) < 0.6]
            if box and faces:
                self._box = box.towards(faces[0].box, 0.5)
            else:
                faces = self._detector.detect(frame)
                self._box = faces[0].box if faces else None
            if self._box:
                self._patch = patch_at(frame, self._box)
        return Track(self._box) if self._box else None
