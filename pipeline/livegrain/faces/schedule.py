"""When a burst carries a wide crop. Scoring one costs more than all else in a session's second."""

from livegrain.faces.box import Box
from livegrain.faces.looks import looks_distance
from livegrain.video import Frame

_START_WINDOWS = 3  # as many as the first verdict takes
# Every fifth burst of half a second, so that the crop after it is still within 3 s of a swap.
_ROUTINE_S = 2.3
_CHANGED_LOOKS = 15.0


class ContextSchedule:
    """For one epoch. `index` is the newest burst that had a wide crop."""

    def __init__(self) -> None:
        self.index: int | None = None
        self._scored: tuple[Frame, Box] | None = None
        self._owed = _START_WINDOWS

    def interrupted(self) -> None:
        """The face was out of sight, or changed abruptly, so anything may be in its place."""
        self._owed = max(self._owed, 1)

    def due(self, index: int, frame: Frame, box: Box, wanted: bool) -> bool:
        """Call once for each burst that ends a window, with its last frame."""
        if wanted or self._owed or self._outdated(frame, box):
            self.index, self._scored, self._owed = index, (frame, box), max(self._owed - 1, 0)
        return self.index == index

    def _outdated(self, frame: Frame, box: Box) -> bool:
        if not self._scored:
            return True
        return (
            frame.arrived_s - self._scored[0].arrived_s > _ROUTINE_S
            or looks_distance(*self._scored, frame, box) > _CHANGED_LOOKS
        )
