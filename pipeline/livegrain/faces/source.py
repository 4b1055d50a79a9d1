"""Counts the moments at which the video may have begun to come from somewhere else."""

from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Break

_CUTS = (Break.PICTURE_CUT, Break.VIDEO_GAP, Break.FACE_JUMPED)


class SourceMonitor:
    def __init__(self, fps: float) -> None:
        self._cuts = 0

    def check(self, now: Thumbnail, track: Track | None, broke: Break | None) -> int:
        """Takes every sampled frame, and returns the running total."""
        self._cuts += broke in _CUTS
        return self._cuts
