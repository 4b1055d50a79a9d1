"""Which other faces matter: those that could be the subject, not those in the background."""

from collections.abc import Iterable

from livegrain.faces.box import Box, Face
from livegrain.faces.detector import FaceDetector
from livegrain.video import Frame

RIVAL_SIZE = 0.55  # of the subject's face
_HELD_SIZE = 0.25  # smaller than this, a face on the chest is a badge or a printed shirt
_MIN_SCORE, _HELD_SCORE = 0.65, 0.8


def rivals_of(subject: Box, faces: Iterable[Face]) -> list[Box]:
    return [face.box for face in faces if face.score >= _MIN_SCORE and _competes(subject, face.box)]


def chest_of(subject: Box) -> Box:
    return Box(subject.x, subject.y + 1.2 * subject.side, 1.3 * subject.side)


def held_faces(frame: Frame, subject: Box, detector: FaceDetector) -> list[Face]:
    """A closer look at the chest: beside a large face, both detectors miss a small one."""
    chest = chest_of(subject)
    if chest.y - chest.side / 3 > frame.height:
        return []
    faces = detector.detect_near(frame, chest.scaled(0.45))
    return [f for f in faces if f.score >= _HELD_SCORE and f.box.y > subject.y + subject.side / 2]


def _competes(subject: Box, other: Box) -> bool:
    size = other.side / subject.side
    if subject.distance(other) < 0.45 and 0.6 < size < 1 / 0.6:
        return False  # the subject, found twice
    if size >= RIVAL_SIZE:
        return True
    # The subject hides what is behind them, so a face seen on their head or body is held up.
    across, down = abs(other.x - subject.x) / subject.side, (other.y - subject.y) / subject.side
    in_front = subject.distance(other) < 0.7 or (down > 0.5 and across < 1.3)
    return size >= _HELD_SIZE and in_front
