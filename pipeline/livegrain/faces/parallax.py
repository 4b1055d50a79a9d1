"""Whether the nose has moved across the face, judged from pixels.

The mesh is a guess at a solid head, and will bend one to fit a skewed photo. Pixels do not guess:
any two views of a flat picture differ by one homography, which carries the nose along with the
eyes. On a solid head the nose stands out from their plane, and is left over.
"""

import cv2
import numpy as np

from livegrain.faces.patch import peak
from livegrain.messages import Floats
from livegrain.video import Frame

_SIZE = (64, 72)
_EYE_WIDTH_PX = 40  # between the outer corners
_MARGIN_PX = 8
_EYES, _NOSE = ((18, 20), (46, 20)), (32, 36)
# Two views of a photo align with a correlation of 0.95 or more. Under 0.4, alignment has failed.
_SOLID_CORRELATION = (0.4, 0.93)
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)


def view_of(frame: Frame, points: Floats, places: Floats) -> Floats:
    """The face's fine detail, with `points` moved near `places`, which are in eye widths."""
    targets = places * _EYE_WIDTH_PX + (32, 20)
    affine = np.linalg.lstsq(np.c_[points, np.ones(len(points))], targets, rcond=None)[0].T
    size = (2 * _SIZE[0], 2 * _SIZE[1])
    double = cv2.warpAffine(frame.y, 2 * affine, size, borderMode=cv2.BORDER_REPLICATE)
    luma = cv2.pyrDown(double).astype(np.float32) + 1
    return np.asarray(luma / cv2.blur(luma, (15, 15)), np.float32)


def nose_shift(before: Floats, after: Floats) -> float:
    """Towards the picture's right, in eye widths. 0 for a flat picture, and when in doubt."""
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
        return 0.0
    if not _SOLID_CORRELATION[0] < correlation < _SOLID_CORRELATION[1]:
        return 0.0
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpPerspective(
        after, warp @ np.linalg.inv(inset), _SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )

    def shift_px(x: int, y: int, reach: int) -> float:
        area = aligned[y - 8 : y + 8, x - 9 - reach : x + 9 + reach]
        part = before[y - 7 : y + 7, x - 9 : x + 9]
        scores = cv2.matchTemplate(area, part, cv2.TM_CCOEFF_NORMED).max(axis=0)
        return peak(scores, int(scores.argmax())) - reach

    return (shift_px(*_NOSE, 12) - sum(shift_px(*eye, 5) for eye in _EYES) / 2) / _EYE_WIDTH_PX
