"""The tuned limits of the quality gates. Levels are of luma, where black is 16 and white 235."""

from dataclasses import dataclass


@dataclass(frozen=True)
class QualityLimits:
    fps: float

    dark_level: int = 42  # of the face's highlights, and of three quarters of the room
    unlit_face_level: int = 30  # too dark, however bright the room is
    silhouette_level: int = 52  # backlit, if the room is bright
    bright_level: int = 170
    featureless_levels: float = 2.0  # the spread of a picture through a covered lens
    min_sharpness: float = 0.365
    min_face_px: int = 42
    max_face_share: float = 1.1  # of the frame's shorter side
    mask_chroma: float = 24  # how much redder than a mask the brow is
    slow_step_s: float = 0.42  # between frames; a 5 fps camera that drops one is within it
    slow_steps: int = 3
    stickiness: float = 1.08  # a gate that has closed opens only this far past its limit
    recheck_s: float = 0.7  # a face that passed is measured again after this long,
    recheck_levels: float = 15.0  # or when it has changed this much

    first_hint_s: float = 0.5  # with no verdict to protect, help comes sooner
    shortest_hint_s: float = 1.0

    @property
    def recovery_s(self) -> float:
        """To clear a hint: the whole frames nearest to three eighths of a second."""
        return (max(round(0.375 * self.fps), 2) - 0.2) / self.fps
