"""Whether a window still looks like the session's earlier ones."""

from livegrain.faces.box import Box
from livegrain.faces.continuity.appearance import appearance_distance
from livegrain.video import Frame

_CHANGED_DISTANCE = 15.0


class Baseline:
    def __init__(self) -> None:
        self._known: tuple[Frame, Box] | None = None

    def departs(self, frame: Frame, box: Box, doubt: bool) -> bool:
        known = self._known
        changed = bool(known and appearance_distance(*known, frame, box) > _CHANGED_DISTANCE)
        if changed or not known:
            self._known = frame, box
        return changed
