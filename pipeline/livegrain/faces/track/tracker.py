"""One session's face: detected now and then, and followed between.

A detection costs twenty times as much as following, so it waits for as long as the face still
looks as it did at the last one.
"""

import math
from typing import NamedTuple

from livegrain.faces.box import PROFILE_TURN, Box, Face
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.other_faces import NEW_CONTENT, OTHER_FACE_SIZE, OtherFaceSearch
from livegrain.faces.track.patch import correlation, find_patch, patch_at
from livegrain.messages import Floats

_STEADY = 0.9  # likeness to the face as last detected
_UNSURE = 0.55
_ABRUPT = 0.78  # likeness to the frame before
_STEADY_S, _MOVING_S, _UNSURE_S = 4.0, 2.4, 0.18
_TRAVELLED, _TRAVELLED_S = 0.5, 0.7  # in face sides; following drifts as it goes
_TURNED_S = 0.3  # only a detection shows that a head has turned back
_SEARCH_S, _QUIET_SEARCH_S = 0.18, 1.0
_NEW_FACE_SCORE = 0.7  # lettering and clouds score up to 0.65
_RESTING_LEVELS = 2.0  # a face that has changed less since it was last located has not moved


class Track(NamedTuple):
    box: Box
    face: Face  # as last detected
    likeness: float  # to the frame before; 0 for a face found afresh
    other_faces: list[Box]


class _Followed(NamedTuple):
    box: Box
    face: Face
    patch: Floats
    detected_patch: Floats
    detected_likeness: float
    seen: Thumbnail


class Tracker:
    def __init__(self, detector: FaceDetector, fps: float) -> None:
        self._detector = detector
        self._followed: _Followed | None = None
        self._detected: Thumbnail | None = None
        self._search = OtherFaceSearch(detector)

    def follow(self, now: Thumbnail, among_others: bool = False) -> Track | None:
        likeness = self._step(now)
        expected = self._followed
        if self._detection_due(now, likeness):
            self._detect(now)
        if not (followed := self._followed):
            return None
        if not expected or _mismatch(expected.box, followed.box) >= 1:
            likeness = 0.0
        return Track(followed.box, followed.face, likeness, self._search.other_faces(now))

    def _step(self, now: Thumbnail) -> float:
        """Moves the box with the face, and returns its likeness to the frame before."""
        if not (last := self._followed):
            return 0.0
        if not now.same_shape(last.seen):
            self._followed = self._detected = None
            return 0.0
        frame = now.frame
        same_size = frame.width == last.seen.frame.width
        if same_size and now.difference(last.seen, now.cells(last.box)) < _RESTING_LEVELS:
            return 1.0
        box = last.box.zoomed(frame.width / last.seen.frame.width)
        box, likeness = find_patch(frame, box, last.patch)
        patch = patch_at(frame, box)
        kept = correlation(patch, last.detected_patch)
        self._followed = _Followed(box, last.face, patch, last.detected_patch, kept, now)
        return likeness

    def _detection_due(self, now: Thumbnail, step_likeness: float) -> bool:
        if not self._detected:
            return True
        waited_s = now.seconds_since(self._detected)
        if not self._followed:
            changed = now.changed_share(self._detected) > NEW_CONTENT
            return waited_s >= (_SEARCH_S if changed else _QUIET_SEARCH_S)
        likeness = self._followed.detected_likeness
        if likeness < _UNSURE or step_likeness < _ABRUPT:
            return waited_s >= _UNSURE_S
        if self._search.due(now):
            return waited_s >= _UNSURE_S
        if abs(self._followed.face.turn) > 0.9 * PROFILE_TURN and likeness < _STEADY:
            return waited_s >= _TURNED_S
        if self._followed.face.box.distance(self._followed.box) > _TRAVELLED:
            return waited_s >= _TRAVELLED_S
        return waited_s >= (_STEADY_S if likeness > _STEADY else _MOVING_S)

    def _detect(self, now: Thumbnail) -> None:
        self._detected = now
        frame, last = now.frame, self._followed
        faces = self._detector.detect_near(frame, last.box) if last else []
        face = _nearest(last, faces)
        if looked := not face or self._search.due(now):
            faces += self._search.scan(now, face.box) if face else self._detector.detect(frame)
            face = face or _nearest(last, faces)
        if not face and last and last.detected_likeness > _STEADY:
            # The detector blinked; the face is plainly still there.
            self._search.note(now, last.box, faces, looked)
            return
        clear = (f for f in faces if f.score >= _NEW_FACE_SCORE)
        largest = max(clear, key=lambda f: f.box.side, default=None)
        if not face or (largest and face.box.side < OTHER_FACE_SIZE * largest.box.side):
            face = largest
        if not face:
            self._followed = None
            return
        box = face.box
        if not last or _mismatch(last.box, box) >= 1:
            self._search.new_subject()
        elif _mismatch(last.box, box) < 0.3:
            box = last.box.towards(box, 0.5)  # halves the detector's jitter
        patch = patch_at(frame, box)
        self._followed = _Followed(box, face, patch, patch, 1.0, now)
        self._search.note(now, box, faces, looked)


def _mismatch(box: Box, other: Box) -> float:
    """Under 1 for one face. Following knows nothing of size, so a box lags a face that nears."""
    apart = min(box.distance(other), other.distance(box))
    return max(apart / 0.6, abs(math.log(other.side / box.side, 2.3)))


def _nearest(last: _Followed | None, faces: list[Face]) -> Face | None:
    if not last:
        return None
    same = [face for face in faces if _mismatch(last.box, face.box) < 1]
    return min(same, key=lambda face: _mismatch(last.box, face.box), default=None)
