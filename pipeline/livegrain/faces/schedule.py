"""When a burst carries a wide crop. Scoring one costs more than all else in a session's second."""

from livegrain.faces.box import Box
from livegrain.faces.continuity.appearance import appearance_distance
from livegrain.video import Frame

_START_WINDOWS = 3  # as many as the first verdict takes
# Every fifth burst of half a second, so that the crop after it is still within 3 s of a swap.
_ROUTINE_S = 2.3
_CHANGED_DISTANCE = 15.0


class ContextSchedule:
    """For one epoch. `index` is the newest burst that had a wide crop.

    `routine` says that nothing but age made that crop due.
    """

    def __init__(self) -> None:
        self.index: int | None = None
        self.routine = False
        self._scored: tuple[Frame, Box] | None = None
        self._owed = _START_WINDOWS

    def interrupted(self) -> None:
        """The face was out of sight, or changed abruptly, so anything may be in its place."""
        self._owed = max(self._owed, 1)

    def due(self, index: int, frame: Frame, box: Box, wanted: bool) -> bool:
        """Call once for each burst that ends a window, with its last frame."""
        last = None if wanted or self._owed else self._scored
        self.routine = (
            last is not None and appearance_distance(*last, frame, box) <= _CHANGED_DISTANCE
        )
        if last and self.routine and frame.arrived_s - last[0].arrived_s <= _ROUTINE_S:
            return False
        self.index, self._scored, self._owed = index, (frame, box), max(self._owed - 1, 0)
        return True
