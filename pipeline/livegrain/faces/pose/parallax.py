"""Whether the nose has moved across the face, judged from pixels.

The mesh is a guess at a solid head, and will bend one to fit a skewed photo. Pixels do not guess:
any two views of a flat picture differ by one homography, which carries the nose along with the
eyes. On a solid head the nose stands out from their plane, and is left over. A bent picture has
depth too, but its middle stays a straight line, and its nose keeps its shape.
"""

import math

import cv2
import numpy as np

from livegrain.faces.pose.limits import LIMITS
from livegrain.faces.track.patch import peak
from livegrain.messages import Floats
from livegrain.video import Frame

_SIZE = (64, 72)
_EYE_WIDTH_PX = 40  # between the outer corners
_MARGIN_PX = 8
# Parts of a view: their centre, and half their width and height.
_EYES, _NOSE = ((18, 20, 9, 7), (46, 20, 9, 7)), (32, 36, 9, 7)
_MIDLINE = ((32, 19, 12, 7), (32, 52, 12, 6))  # the bridge of the nose, and the mouth
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)


def view_of(frame: Frame, points: Floats, places: Floats) -> Floats:
    """The face's fine detail, with `points` moved near `places`, which are in eye widths."""
    targets = places * _EYE_WIDTH_PX + (32, 20)
    affine = np.linalg.lstsq(np.c_[points, np.ones(len(points))], targets, rcond=None)[0].T
    size = (2 * _SIZE[0], 2 * _SIZE[1])
    double = cv2.warpAffine(frame.y, 2 * affine, size, borderMode=cv2.BORDER_REPLICATE)
    luma = cv2.pyrDown(double).astype(np.float32) + 1
    return np.asarray(luma / cv2.blur(luma, (15, 15)), np.float32)


def shows_depth(before: Floats, after: Floats, turn_deg: float) -> bool:
    """Whether the nose has moved as a turn of `turn_deg`, to the picture's right, would move it.

    False for a flat picture, and when in doubt.
    """
    side = math.copysign(1, turn_deg)
    correlation, aligned = _aligned(before, after)
    if correlation >= LIMITS.flat_correlation:
        return False
    if correlation > LIMITS.found_correlation and _nose_stands_out(
        before, aligned, side, 12, LIMITS.proof_shift
    ):
        return True
    # A quick turn skips the angles at which two views align. The eyes and mouth are still near
    # their places, and by then the nose has moved much further than that leaves in doubt.
    wide = abs(turn_deg) >= LIMITS.wide_deg
    return wide and _nose_stands_out(before, after, side, 20, LIMITS.wide_shift)


def tilt_deg(before: Floats, after: Floats) -> float:
    """How far a plane must tilt to be foreshortened as these points of the face have been."""
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    longer, shorter = np.linalg.svd(np.linalg.lstsq(before, after, rcond=None)[0])[1]
    return math.degrees(math.acos(shorter / longer))


def _aligned(before: Floats, after: Floats) -> tuple[float, Floats]:
    """`after` under the homography that fits `before` best, and how well it does."""
    inner = before[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX]
    inset = np.array([[1, 0, _MARGIN_PX], [0, 1, _MARGIN_PX], [0, 0, 1]], np.float32)
    warp, everywhere = inset.copy(), np.ones(after.shape, np.uint8)
    try:
        for blur_px in (7, 1):
            correlation, found = cv2.findTransformECC(
                inner, after, warp, cv2.MOTION_HOMOGRAPHY, _STEPS, everywhere, blur_px
            )
            warp = np.asarray(found)
    except cv2.error:  # OpenCV's way of saying that the alignment did not converge
        return 0.0, after
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpPerspective(
        after, warp @ np.linalg.inv(inset), _SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return correlation, np.asarray(aligned, np.float32)


def _nose_stands_out(
    before: Floats, after: Floats, side: float, reach_px: int, least_shift: float
) -> bool:
    def find(part: tuple[int, int, int, int], reach: int) -> tuple[float, float]:
        """Its shift towards `side`, in eye widths, and how alike it is where it was found."""
        x, y, across, down = part
        area = after[y - down - 1 : y + down + 1, x - across - reach : x + across + reach]
        sought = before[y - down : y + down, x - across : x + across]
        scores = cv2.matchTemplate(area, sought, cv2.TM_CCOEFF_NORMED).max(axis=0)
        shift_px = peak(scores, int(scores.argmax())) - reach
        return side * shift_px / _EYE_WIDTH_PX, float(scores.max())

    nose, likeness = find(_NOSE, reach_px)
    return (
        LIMITS.found_correlation < likeness < LIMITS.flat_correlation
        and nose - sum(find(eye, 5)[0] for eye in _EYES) / 2 >= least_shift
        and nose - sum(find(part, 6)[0] for part in _MIDLINE) / 2 >= LIMITS.midline_shift
    )
