"""Which other faces matter, and when to look for them.

They are those that could be the subject, not those in the background.
"""

from collections.abc import Iterable

from livegrain.faces.box import Box, Face
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.thumbnail import Thumbnail
from livegrain.video import Frame

OTHER_FACE_SIZE = 0.55  # of the subject's face
NEW_CONTENT = 0.03  # the share of the picture that a face worth finding would change
_HELD_SIZE = 0.25  # smaller than this, a face on the chest is a badge or a printed shirt
_MIN_SCORE, _HELD_SCORE = 0.65, 0.8
_SEARCH_S, _QUIET_SEARCH_S, _OTHER_FACE_SEARCH_S = 2.4, 12.0, 0.3
_FIRST_SEARCHES = (
    5  # at the pace for another face, these last until a new face could be judged live
)
_MEMORY_S = 0.8  # the detector drops a half-hidden face now and then
_NEW_ON_CHEST = 0.12
_SUBJECT_WIDTH = 2.2  # in face sides: what the look around the subject's own face covers well
_NEW_BESIDE = OTHER_FACE_SIZE**2 / 2  # in face areas


class OtherFaceSearch:
    """One session's other faces. The frame and the chest are searched only once they change."""

    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self._found: tuple[Thumbnail, list[Box]] | None = None
        self._looked: Thumbnail | None = None
        self._scanned: tuple[Thumbnail, Box] | None = None
        self._chest_seen: Thumbnail | None = None
        self._owed = 0

    def new_subject(self) -> None:
        """One look can miss the half-hidden face of someone who holds up a photo."""
        self._owed = _FIRST_SEARCHES

    def other_faces(self, now: Thumbnail) -> list[Box]:
        found = self._found
        return found[1] if found and now.seconds_since(found[0]) <= _MEMORY_S else []

    def due(self, now: Thumbnail) -> bool:
        if not self._looked:
            return True
        waited_s = now.seconds_since(self._looked)
        if self._owed or self.other_faces(now):
            return waited_s >= _OTHER_FACE_SEARCH_S
        return waited_s >= _QUIET_SEARCH_S or (
            waited_s >= _SEARCH_S and now.changed_share(self._looked) > NEW_CONTENT
        )

    def scan(self, now: Thumbnail, subject: Box) -> list[Face]:
        """The faces in the whole frame, or none if nothing can have come into it."""
        if self._scanned and not self.other_faces(now):
            then, was = self._scanned
            recent = now.seconds_since(then) < _QUIET_SEARCH_S and now.same_shape(then)
            if recent and _changed_beside(then, was, now, subject) < _NEW_BESIDE:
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
            if not other_faces and (not then or now.changed_share(then, chest) > _NEW_ON_CHEST):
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
        rows, columns = now.cells(box.scaled(_SUBJECT_WIDTH))
        changed[rows.start :, columns] = False
    return float(changed.mean()) * now.frame.y.size / subject.side**2


def other_faces_of(subject: Box, faces: Iterable[Face]) -> list[Box]:
    return [face.box for face in faces if face.score >= _MIN_SCORE and _competes(subject, face.box)]


def _chest_of(subject: Box) -> Box:
    return Box(subject.x, subject.y + 1.2 * subject.side, 1.3 * subject.side)


def _held_faces(frame: Frame, subject: Box, detector: FaceDetector) -> list[Face]:
    """A closer look at the chest: beside a large face, both detectors miss a small one."""
    chest = _chest_of(subject)
    if chest.y - chest.side / 3 > frame.height:
        return []
    faces = detector.detect_near(frame, chest.scaled(0.45))
    return [f for f in faces if f.score >= _HELD_SCORE and f.box.y > subject.y + subject.side / 2]


def _competes(subject: Box, other: Box) -> bool:
    size = other.side / subject.side
    if subject.distance(other) < 0.45 and 0.6 < size < 1 / 0.6:
        return False  # the subject, found twice
    if size >= OTHER_FACE_SIZE:
        return True
    # The subject hides what is behind them, so a face seen on their head or body is held up.
    across, down = abs(other.x - subject.x) / subject.side, (other.y - subject.y) / subject.side
    in_front = subject.distance(other) < 0.7 or (down > 0.5 and across < 1.3)
    return size >= _HELD_SIZE and in_front
