"""Telling a cut from fast motion: motion builds up and goes on, and a cut comes out of nowhere."""

from livegrain.faces.box import Box
from livegrain.faces.thumbnail import Thumbnail

GAP_S = 0.45  # longer than one dropped frame of a 5 fps camera
SMOOTH_LIKENESS = 0.88  # two people's faces are never this alike
_MIN_LEVELS = 7.0
_SUDDEN_RATIO = 2.5
_SCENE_SHARE = 0.5
_SHAKEN_LIKENESS = 0.7
_JOLTED_LIKENESS = 0.65  # less is another face, and no motion afterwards may excuse it
_SHAKE_S = 0.3


class CutDetector:
    """`cut` stays true until `clear`, unless the motion goes on, which shows it was a jolt."""

    def __init__(self) -> None:
        self.cut = False
        self._motion: tuple[float, float] | None = None  # the last step's grey levels and seconds
        self._jolt: tuple[Thumbnail, float] | None = None
        self._face_held = False  # through every step of the jolt
        self._local: Thumbnail | None = None  # a cut that left most of the scene as it was

    def clear(self) -> None:
        self.cut, self._jolt, self._local = False, None, None

    def step(self, previous: Thumbnail, now: Thumbnail, box: Box, likeness: float | None) -> bool:
        """True if this step shows that the cut was a jolt, through which the face was followed.

        `likeness` is the face's, between the two frames; None if either shows no face.
        """
        if not now.same_shape(previous):
            self._motion = None
            return False
        step_s = now.seconds_since(previous)
        around = previous.cells(box.scaled(3))
        levels = max(now.difference(previous), now.difference(previous, around))
        before, self._motion = self._motion, (levels, step_s)
        if step_s > GAP_S:
            self.cut, self._jolt, self._local = True, None, None
        elif self._local and likeness is None and now.seconds_since(self._local) <= _SHAKE_S:
            self.clear()  # the face had been hidden, and the detector has only now been asked
        elif self._jolt and now.seconds_since(self._jolt[0]) <= _SHAKE_S:
            self._face_held &= (likeness or 0) >= _SHAKEN_LIKENESS
            if likeness is not None and levels * _SUDDEN_RATIO > self._jolt[1]:
                self.clear()
                return self._face_held
        elif before and not self.cut:
            expected = before[0] * min(max(step_s / max(before[1], 1e-3), 1), 2)
            if levels >= max(_MIN_LEVELS, _SUDDEN_RATIO * expected):
                # A hand that hides the face, or lets it out, leaves most of the scene as it was.
                whole = now.changed_share(previous) > _SCENE_SHARE
                self.cut = whole or (likeness is not None and likeness < SMOOTH_LIKENESS)
                self._local = None if whole else now
                self._jolt = (now, levels) if (likeness or 0) >= _JOLTED_LIKENESS else None
                self._face_held = (likeness or 0) >= _SHAKEN_LIKENESS
        return False
