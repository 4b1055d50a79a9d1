"""The gates that keep an unusable picture from being judged.

Each stops only what is well beyond ordinary webcam footage, because a stopped frame locks out a
real person. A dim face is too dark only if the room is: the face alone would stop a dark-skinned
person where a lighter one passes.
"""

from collections import deque
from itertools import pairwise

import cv2
import numpy as np

from livegrain.faces.box import PROFILE_TURN, Box, Face
from livegrain.faces.quality.limits import QualityLimits
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.other_faces import in_front
from livegrain.faces.track.tracker import Track
from livegrain.messages import Image, Problem, Wants

_PX = 64
_INNER = (slice(8, 56), slice(12, 52))


class Gates:
    """One session's gates. A face that passed is not measured again while nothing changes."""

    def __init__(self, fps: float) -> None:
        self._limits = QualityLimits(fps)
        self._times_s: deque[float] = deque(maxlen=self._limits.slow_steps + 1)
        self._last_face: tuple[Thumbnail, Track] | None = None
        self._problem: Problem | None = None
        self._passed: tuple[Thumbnail, Face] | None = None

    def check(self, now: Thumbnail, track: Track, crop: Image, wants: Wants) -> Problem | None:
        """`crop` is the face's I420 crop."""
        limits, self._last_face = self._limits, (now, track)
        if any(not wants.other_faces or in_front(track.box, box) for box in track.other_faces):
            return Problem.MULTIPLE_FACES
        if self._too_slow(now):
            return Problem.SLOW_CAMERA
        if self._passed:
            then, face = self._passed
            recent = face is track.face and now.seconds_since(then) < limits.recheck_s
            if recent and now.difference(then, now.cells(track.box)) < limits.recheck_levels:
                return None
        self._problem = self._first_failed(now, track, crop, may_turn=wants.poses)
        self._passed = None if self._problem else (now, track.face)
        return self._problem

    def absence(self, now: Thumbnail) -> Problem:
        """The likeliest reason that this frame shows no face."""
        if _level(now.luma, 0.95) < self._limits.dark_level:
            featureless = now.luma.std() < self._limits.featureless_levels
            return Problem.COVERED if featureless else Problem.TOO_DARK
        if self._last_face and self._last_face[0].frame.y.shape == now.frame.y.shape:
            then, track = self._last_face
            x, y, side = track.box
            chest = now.cells(Box(x, y + 1.4 * side, 1.4 * side))
            if y + side < now.frame.height and now.changed_share(then, chest) < 0.3:
                turning = abs(track.face.turn) > PROFILE_TURN * 0.6
                return Problem.TURNED_AWAY if turning else Problem.COVERED
        return Problem.NO_FACE

    def _too_slow(self, now: Thumbnail) -> bool:
        """By the sender's clock, so that frames which the network has bunched do not count."""
        self._times_s.append(now.frame.time_s)
        slow = [b - a > self._limits.slow_step_s for a, b in pairwise(self._times_s)]
        return len(slow) == self._limits.slow_steps and all(slow)

    def _first_failed(
        self, now: Thumbnail, track: Track, crop: Image, may_turn: bool
    ) -> Problem | None:
        def margin(problem: Problem) -> float:
            return limits.stickiness if problem is self._problem else 1.0

        limits, frame, px = self._limits, now.frame, crop.shape[1]
        if track.box.side < limits.min_face_px * margin(Problem.TOO_FAR):
            return Problem.TOO_FAR
        largest_px = limits.max_face_share * min(frame.width, frame.height)
        if track.box.side * margin(Problem.TOO_NEAR) > largest_px:
            return Problem.TOO_NEAR
        luma = np.asarray(cv2.resize(crop[:px], (_PX, _PX), interpolation=cv2.INTER_AREA), np.uint8)
        highlight = _level(luma[_INNER], 0.95)
        silhouette = highlight < limits.silhouette_level * margin(Problem.BACKLIT)
        if silhouette and _room_level(now) > limits.bright_level:
            return Problem.BACKLIT
        unlit = limits.unlit_face_level * margin(Problem.TOO_DARK)
        dark = limits.dark_level * margin(Problem.TOO_DARK)
        if highlight < unlit or (highlight < dark and _room_level(now) < dark):
            return Problem.TOO_DARK
        if not may_turn and abs(track.face.turn) * margin(Problem.TURNED_AWAY) > PROFILE_TURN:
            return Problem.TURNED_AWAY
        if _mask_chroma(crop) * margin(Problem.COVERED) > limits.mask_chroma:
            return Problem.COVERED
        if _sharpness(luma) < limits.min_sharpness * margin(Problem.BLURRED):
            return Problem.BLURRED
        return None


def _sharpness(luma: Image) -> float:
    """Fine detail over coarse, so that contrast cancels. The finest, being noise, is left out."""
    levels = luma.astype(np.float32)
    fine, middle, coarse = (
        cv2.GaussianBlur(levels, (taps, taps), sigma)[_INNER]
        for taps, sigma in ((5, 0.8), (9, 1.6), (17, 3.2))
    )
    return cv2.norm(fine, middle) / max(cv2.norm(middle, coarse), 1e-3)


def _level(luma: Image, quantile: float) -> int:
    rank = int(quantile * luma.size)
    return int(np.partition(luma, rank, axis=None)[rank])


def _room_level(now: Thumbnail) -> int:
    """What a quarter of the picture reaches, which one lamp does not lift."""
    return _level(now.luma, 0.75)


def _mask_chroma(crop: Image) -> float:
    """How much redder the brow is than the mouth, if the mouth is a colour that no skin is."""
    px = crop.shape[1]
    chroma = crop[px:].reshape(2, px // 2, px // 2)

    def redness(top: float, bottom: float) -> float:
        blue, red = chroma[:, int(top * px / 2) : int(bottom * px / 2), px // 6 : px // 3]
        return cv2.mean(red)[0] - cv2.mean(blue)[0]

    mouth = redness(0.6, 0.85)
    return redness(0.1, 0.4) - mouth if mouth < 2 else 0.0
