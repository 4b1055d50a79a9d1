"""Which other faces matter, and when to look for them.

They are those that could be the subject, not those in the background.
"""

import math
from collections.abc import Iterable

from livegrain.faces.box import Box, Face
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.limits import TrackLimits
from livegrain.video import Frame


class OtherFaceSearch:
    """One session's other faces. The frame and the chest are searched only once they change."""

    def __init__(self, detector: FaceDetector, limits: TrackLimits) -> None:
        self._limits = limits
        self._detector = detector
        self._found: tuple[Thumbnail, list[Box]] | None = None
        self._looked: Thumbnail | None = None
        self._scanned: tuple[Thumbnail, Box] | None = None
        self._chest_seen: Thumbnail | None = None
        self._owed = 0

    def new_subject(self) -> None:
        """One look can miss the half-hidden face of someone who holds up a photo."""
        self._owed = self._limits.first_searches

    def other_faces(self, now: Thumbnail) -> list[Box]:
        found = self._found
        return found[1] if found and now.seconds_since(found[0]) <= self._limits.memory_s else []

    def newcomers(self, now: Thumbnail, faces: list[Face], seat: Box | None) -> list[Face]:
        """With the subject gone: those who were not beside them, or who have taken their `seat`."""
        if not (seat and self._found):
            return faces
        if now.seconds_since(self._found[0]) > 2 * self._limits.empty_s:
            return faces
        known = self._found[1]
        stayed = [
            face
            for face in faces
            if mismatch(seat, face.box) >= 1 and any(mismatch(box, face.box) < 1 for box in known)
        ]
        self._found = (now, [face.box for face in stayed])
        return [face for face in faces if face not in stayed]

    def due(self, now: Thumbnail) -> bool:
        if not self._looked:
            return True
        waited_s = now.seconds_since(self._looked)
        if self._owed or self.other_faces(now):
            return waited_s >= self._limits.found_search_s
        return waited_s >= self._limits.quiet_search_s or (
            waited_s >= self._limits.search_s
            and now.changed_share(self._looked) > self._limits.new_content
        )

    def scan(self, now: Thumbnail, subject: Box) -> list[Face]:
        """The faces in the whole frame, or none if nothing can have come into it."""
        if self._scanned and not self.other_faces(now):
            then, was = self._scanned
            recent = now.seconds_since(then) < self._limits.quiet_search_s and now.same_shape(then)
            half_a_face = self._limits.other_size**2 / 2
            if recent and _changed_beside(then, was, now, subject) < half_a_face:
                return []
        self._scanned = (now, subject)
        return self._detector.scan(now.frame)

    def note(self, now: Thumbnail, subject: Box, faces: list[Face], looked: bool) -> None:
        """`looked` says that `faces` come from a search for others, not for the subject alone."""
        other_faces = other_faces_of(subject, faces)
        if looked:
            self._looked, self._owed = now, max(self._owed - 1, 0)
            then = None if self.other_faces(now) else self._chest_seen
            chest = now.cells(_chest_of(subject))
            if not other_faces and (
                not then or now.changed_share(then, chest) > self._limits.new_on_chest
            ):
                self._chest_seen = now
                other_faces = other_faces_of(
                    subject, _held_faces(now.frame, subject, self._detector)
                )
        if other_faces:
            self._found = (now, other_faces)


def _changed_beside(then: Thumbnail, was: Box, now: Thumbnail, subject: Box) -> float:
    """The area that has changed apart from the subject's head and body, in face areas."""
    changed = now.changed(then)
    for box in (was, subject):
        rows, columns = now.cells(box.scaled(TrackLimits.subject_width))
        changed[rows.start :, columns] = False
    return float(changed.mean()) * now.frame.y.size / subject.side**2


def other_faces_of(subject: Box, faces: Iterable[Face]) -> list[Box]:
    return [
        face.box
        for face in faces
        if face.score >= TrackLimits.other_score and _competes(subject, face.box)
    ]


def _chest_of(subject: Box) -> Box:
    return Box(subject.x, subject.y + 1.2 * subject.side, 1.3 * subject.side)


def _held_faces(frame: Frame, subject: Box, detector: FaceDetector) -> list[Face]:
    """A closer look at the chest: beside a large face, both detectors miss a small one."""
    chest = _chest_of(subject)
    if chest.y - chest.side / 3 > frame.height:
        return []
    faces = detector.detect_near(frame, chest.scaled(0.45))
    return [
        f
        for f in faces
        if f.score >= TrackLimits.held_score and f.box.y > subject.y + subject.side / 2
    ]


def _competes(subject: Box, other: Box) -> bool:
    size = other.side / subject.side
    if subject.distance(other) < 0.45 and 0.6 < size < 1 / 0.6:
        return False  # the subject, found twice
    return size >= TrackLimits.other_size or (
        size >= TrackLimits.held_size and in_front(subject, other)
    )


def in_front(subject: Box, other: Box) -> bool:
    """The subject hides what is behind them, so a face seen on their head or body is held up."""
    across, down = abs(other.x - subject.x) / subject.side, (other.y - subject.y) / subject.side
    return subject.distance(other) < 0.7 or (down > 0.5 and across < 1.3)


def mismatch(box: Box, other: Box) -> float:
    """Under 1 for one face. Following knows nothing of size, so a box lags a face that nears."""
    apart = min(box.distance(other), other.distance(box))
    return max(apart / 0.6, abs(math.log(other.side / box.side, 2.3)))
