"""Which other faces matter: those that could be the subject, not those in the background."""

from collections.abc import Iterable

from livegrain.faces.box import Box, Face

RIVAL_SIZE = 0.55  # of the subject's face
_HELD_SIZE = 0.25  # smaller than this, a face on the chest is a badge or a printed shirt
_MIN_SCORE = 0.65


def rivals_of(subject: Box, faces: Iterable[Face]) -> list[Box]:
    return [face.box for face in faces if face.score >= _MIN_SCORE and _competes(subject, face.box)]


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
