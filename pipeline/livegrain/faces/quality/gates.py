"""The gates that keep an unusable picture from being judged.

Each stops only what is well beyond ordinary webcam footage, because a stopped frame locks out a
real person. A dim face is too dark only if the room is: the face alone would stop a dark-skinned
person where a lighter one passes.
"""

import cv2
import numpy as np

from livegrain.faces.box import PROFILE_TURN, Box, Face
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Image, Problem, Wants

_DARK_LEVEL = 42  # black is 16
_UNLIT_FACE_LEVEL = 30
_SILHOUETTE_LEVEL = 52
_BRIGHT_LEVEL = 170
_MIN_SHARPNESS = 0.365
_MIN_FACE_PX = 42
_MAX_FACE_SHARE = 1.1
_MASK_CHROMA = 24
_STICKINESS = 1.08  # a gate that has closed opens only this far past its limit
_RECHECK_S, _RECHECK_LEVELS = 0.7, 15.0

_PX = 64
_INNER = (slice(8, 56), slice(12, 52))


class Gates:
    """One session's gates. A face that passed is not measured again while nothing changes."""

    def __init__(self, fps: float) -> None:
        self._last_face: tuple[Thumbnail, Track] | None = None
        self._problem: Problem | None = None
        self._passed: tuple[Thumbnail, Face] | None = None

    def check(self, now: Thumbnail, track: Track, crop: Image, wants: Wants) -> Problem | None:
        """`crop` is the face's I420 crop."""
        self._last_face = (now, track)
        if self._passed and not track.other_faces:
            then, face = self._passed
            recent = face is track.face and now.seconds_since(then) < _RECHECK_S
            if recent and now.difference(then, now.cells(track.box)) < _RECHECK_LEVELS:
                return None
        self._problem = _first_failed(now, track, crop, self._problem, wants.poses)
        self._passed = None if self._problem else (now, track.face)
        return self._problem

    def absence(self, now: Thumbnail) -> Problem:
        """The likeliest reason that this frame shows no face."""
        return _absence_problem(now, self._last_face)


def _first_failed(
    now: Thumbnail, track: Track, crop: Image, current: Problem | None, may_turn: bool
) -> Problem | None:
    def margin(problem: Problem) -> float:
        return _STICKINESS if problem is current else 1.0

    frame, px = now.frame, crop.shape[1]
    if track.other_faces:
        return Problem.MULTIPLE_FACES
    if track.box.side < _MIN_FACE_PX * margin(Problem.TOO_FAR):
        return Problem.TOO_FAR
    if track.box.side * margin(Problem.TOO_NEAR) > _MAX_FACE_SHARE * min(frame.width, frame.height):
        return Problem.TOO_NEAR
    luma = np.asarray(cv2.resize(crop[:px], (_PX, _PX), interpolation=cv2.INTER_AREA), np.uint8)
    highlight = _level(luma[_INNER], 0.95)
    if highlight < _SILHOUETTE_LEVEL * margin(Problem.BACKLIT) and _room_level(now) > _BRIGHT_LEVEL:
        return Problem.BACKLIT
    unlit, dark = (level * margin(Problem.TOO_DARK) for level in (_UNLIT_FACE_LEVEL, _DARK_LEVEL))
    if highlight < unlit or (highlight < dark and _room_level(now) < dark):
        return Problem.TOO_DARK
    if not may_turn and abs(track.face.turn) * margin(Problem.TURNED_AWAY) > PROFILE_TURN:
        return Problem.TURNED_AWAY
    if _mask_chroma(crop) * margin(Problem.COVERED) > _MASK_CHROMA:
        return Problem.COVERED
    if _sharpness(luma) < _MIN_SHARPNESS * margin(Problem.BLURRED):
        return Problem.BLURRED
    return None


def _absence_problem(now: Thumbnail, last: tuple[Thumbnail, Track] | None) -> Problem:
    """The likeliest reason that no face is found, given when one was last seen."""
    if _level(now.luma, 0.95) < _DARK_LEVEL:
        return Problem.TOO_DARK
    if last and last[0].frame.y.shape == now.frame.y.shape:
        then, track = last
        x, y, side = track.box
        chest = now.cells(Box(x, y + 1.4 * side, 1.4 * side))
        if y + side < now.frame.height and now.changed_share(then, chest) < 0.3:
            turning = abs(track.face.turn) > PROFILE_TURN * 0.6
            return Problem.TURNED_AWAY if turning else Problem.COVERED
    return Problem.NO_FACE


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
