"""One session's face: detected now and then, and followed between.

A detection costs twenty times as much as following, so it waits for as long as the face still
looks as it did at the last one.
"""

from typing import NamedTuple

from livegrain.faces.box import PROFILE_TURN, Box, Face
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.limits import TrackLimits
from livegrain.faces.track.other_faces import OtherFaceSearch, mismatch
from livegrain.faces.track.patch import correlation, find_patch, patch_at
from livegrain.messages import Floats, Wants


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
        self._limits = TrackLimits(fps)
        self._search = OtherFaceSearch(detector, self._limits)
        self._found: Thumbnail | None = None  # when the face being followed was first found
        self._seat: Box | None = None  # where the subject was last seen

    def follow(self, now: Thumbnail, wants: Wants) -> Track | None:
        likeness = self._step(now)
        expected = self._followed
        if self._switch_due(now, wants):
            self._detect(now, wants, self._search.other_faces(now)[0])
        elif self._detection_due(now, likeness):
            self._detect(now, wants)
        if not (followed := self._followed):
            return None
        if not expected or mismatch(expected.box, followed.box) >= 1:
            likeness = 0.0
        self._seat = followed.box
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
        if (
            same_size
            and now.difference(last.seen, now.cells(last.box)) < self._limits.resting_levels
        ):
            return 1.0
        box = last.box.zoomed(frame.width / last.seen.frame.width)
        box, likeness = find_patch(frame, box, last.patch)
        patch = patch_at(frame, box)
        kept = correlation(patch, last.detected_patch)
        self._followed = _Followed(box, last.face, patch, last.detected_patch, kept, now)
        return likeness

    def _detection_due(self, now: Thumbnail, step_likeness: float) -> bool:
        limits = self._limits
        if not self._detected:
            return True
        waited_s = now.seconds_since(self._detected)
        if not self._followed:
            changed = now.changed_share(self._detected) > limits.new_content
            return waited_s >= (limits.soonest_s if changed else limits.empty_s)
        likeness = self._followed.detected_likeness
        if likeness < limits.unsure_likeness or step_likeness < limits.abrupt_likeness:
            return waited_s >= limits.soonest_s
        if self._search.due(now):
            return waited_s >= limits.soonest_s
        if abs(self._followed.face.turn) > 0.9 * PROFILE_TURN and likeness < limits.steady_likeness:
            return waited_s >= limits.turned_s
        if self._followed.face.box.distance(self._followed.box) > limits.travelled:
            return waited_s >= limits.travelled_s
        return waited_s >= (
            limits.steady_s if likeness > limits.steady_likeness else limits.moving_s
        )

    def _switch_due(self, now: Thumbnail, wants: Wants) -> bool:
        """True when the subject does not match, and the session's own face may be another."""
        if not (wants.other_faces and wants.wrong_face and self._followed and self._found):
            return False
        tried = now.seconds_since(self._found) >= self._limits.switch_s
        return tried and bool(self._search.other_faces(now))

    def _detect(self, now: Thumbnail, wants: Wants, switch_to: Box | None = None) -> None:
        self._detected = now
        frame, last, limits = now.frame, self._followed, self._limits
        sought = switch_to or (last.box if last else None)
        faces = self._detector.detect_near(frame, sought) if sought else []
        face = _nearest(sought, faces)
        if looked := not face or self._search.due(now):
            faces += self._search.scan(now, face.box) if face else self._detector.detect(frame)
            face = face or _nearest(sought, faces)
        if not face and last and last.detected_likeness > limits.steady_likeness:
            # The detector blinked; the face is plainly still there.
            self._search.note(now, last.box, faces, looked)
            return
        clear = [f for f in faces if f.score >= limits.new_face_score]
        if wants.other_faces:
            # Nobody else becomes the subject by coming nearer, or by being left alone in view.
            clear = [] if face else self._search.newcomers(now, clear, self._seat)
        largest = max(clear, key=lambda f: f.box.side, default=None)
        if not face or (largest and face.box.side < limits.other_size * largest.box.side):
            face = largest
        if not face:
            self._followed = None
            return
        box = face.box
        if not last or mismatch(last.box, box) >= 1:
            self._found = now
            self._search.new_subject()
        elif mismatch(last.box, box) < 0.3:
            box = last.box.towards(box, 0.5)  # halves the detector's jitter
        patch = patch_at(frame, box)
        self._followed = _Followed(box, face, patch, patch, 1.0, now)
        self._search.note(now, box, faces, looked)


def _nearest(sought: Box | None, faces: list[Face]) -> Face | None:
    if not sought:
        return None
    same = [face for face in faces if mismatch(sought, face.box) < 1]
    return min(same, key=lambda face: mismatch(sought, face.box), default=None)
