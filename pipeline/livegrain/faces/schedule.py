"""When a burst carries pictures. Scoring them costs more than all else in a session's second."""

import math

from livegrain.faces.limits import LIMITS
from livegrain.session.votes import MAJORITY_WINDOWS


class PictureSchedule:
    """For one epoch. `index` is the newest burst that had pictures.

    `routine` says that nothing but age made those pictures due.
    """

    def __init__(self) -> None:
        self.index: int | None = None
        self.routine = False
        self._at_s = -math.inf
        self._owed = MAJORITY_WINDOWS

    def interrupted(self) -> None:
        """The face was out of sight, so anything may be in its place."""
        self._owed = max(self._owed, 1)

    def due(self, index: int, at_s: float, wanted: bool) -> bool:
        """Call once for each burst that ends a window."""
        self.routine = not (wanted or self._owed)
        if self.routine and at_s - self._at_s <= LIMITS.routine_s:
            return False
        self.index, self._at_s, self._owed = index, at_s, max(self._owed - 1, 0)
        return True
