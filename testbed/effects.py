"""Things done to footage: bad light, blur, noise, a hand, a second face, a tilted photo."""

from dataclasses import replace

import cv2
import numpy as np
from skimage import data

from livegrain.faces.crop import resample, square_in
from livegrain.video import Frame
from testbed.footage import timed


def astronaut():
    """NASA's public-domain portrait, which scikit-image ships, framed as a webcam would."""
    return Frame.from_rgb(cv2.resize(data.astronaut()[:288, 32:416], (640, 480)))


def wandering(seed=0):
    """Offsets of a few pixels that never repeat."""
    rng = np.random.default_rng(seed)
    offset = np.zeros(2)
    while True:
        offset = 0.98 * offset + rng.normal(0, 1.2, 2)
        yield offset


def swaying(frame, seconds, fps=15, seed=0):
    """A still that wanders, so that it is neither frozen nor a loop."""
    return timed((shifted(frame, *offset) for offset in wandering(seed)), fps, seconds)


def shifted(frame, right_px, down_px):
    return warped(frame, np.array([[1, 0, right_px], [0, 1, down_px], [0, 0, 1]]))


def warped(frame, homography):
    def plane(pixels, step):
        shrink = np.diag([1 / step, 1 / step, 1])
        matrix, size = shrink @ homography @ np.linalg.inv(shrink), pixels.shape[::-1]
        if not matrix[2, :2].any():
            return cv2.warpAffine(pixels, matrix[:2], size, borderMode=cv2.BORDER_REPLICATE)
        return cv2.warpPerspective(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    return replace(frame, y=plane(frame.y, 1), u=plane(frame.u, 2), v=plane(frame.v, 2))


def zoomed(frame, box, factor):
    """About the centre of `box`."""
    shift = 1 - factor
    matrix = [[factor, 0, box.x * shift], [0, factor, box.y * shift], [0, 0, 1]]
    return warped(frame, np.array(matrix))


def dimmed(frame, stops):
    """Less light at the same exposure. Each stop halves it."""
    gain = 0.5 ** (stops / 2.2)

    def plane(pixels, zero):
        return cv2.convertScaleAbs(pixels, alpha=gain, beta=zero * (1 - gain))

    return replace(frame, y=plane(frame.y, 16), u=plane(frame.u, 128), v=plane(frame.v, 128))


def with_lamp(frame):
    """A bright corner, over 7% of the picture."""
    axes = (round(0.3 * frame.width), round(0.3 * frame.height))
    return replace(frame, y=cv2.ellipse(frame.y.copy(), (0, 0), axes, 0, 0, 360, 200, -1))


def backlit(frame, box, stops):
    """The person dimmed, in front of a white window."""
    person = np.zeros_like(frame.y)
    x, y, side = (round(value) for value in box)
    cv2.ellipse(
        person, (x, y - side // 8), (round(0.6 * side), round(0.8 * side)), 0, 0, 360, 1, -1
    )
    cv2.rectangle(person, (x - side // 2, y + side // 2), (x + side // 2, frame.height), 1, -1)
    dark = dimmed(frame, stops)
    return replace(dark, y=np.where(person, dark.y, np.uint8(230)))


def blurred(frame, sigma_px):
    return replace(frame, y=cv2.GaussianBlur(frame.y, (0, 0), sigma_px))


def noisy(frames, sigma, seed=0):
    """Fresh sensor noise on every frame."""
    rng = np.random.default_rng(seed)
    pool = np.empty(0, np.int16)
    for frame in frames:
        if len(pool) != 2 * frame.y.size:  # drawing every frame's anew would dominate a test
            pool = rng.normal(0, sigma, 2 * frame.y.size).round().astype(np.int16)
        noise = pool[rng.integers(frame.y.size) :][: frame.y.size].reshape(frame.y.shape)
        yield replace(frame, y=cv2.add(frame.y, noise, dtype=cv2.CV_8U))


def covered(frame, box, across=0.0, colour=(200, 150, 130), down=0.0, height=1.2):
    """A hand-coloured oval over the face, `across` and `down` face sides from its centre."""
    centre = (round(box.x + across * box.side), round(box.y + down * box.side))
    axes = (round(0.5 * box.side), round(height / 2 * box.side))
    rgb = cv2.ellipse(frame.rgb(), centre, axes, 0, 0, 360, colour, -1)
    return Frame.from_rgb(rgb, frame.time_s)


def with_photo(frame, source, face, place):
    """`frame` with a photo of the `face` in `source`, so placed that its box is `place`."""
    region = square_in(source, face.scaled(1.7))
    px = 2 * round(region.width / face.side * place.side / 2)
    photo = resample(source, region, px, px)
    left, top = 2 * round((place.x - px / 2) / 2), 2 * round((place.y - px / 2) / 2)

    def plane(pixels, inset, step):
        shift = np.array([[1.0, 0, left // step], [0, 1, top // step]])
        size, flags = pixels.shape[::-1], cv2.INTER_NEAREST
        return cv2.warpAffine(inset, shift, size, pixels.copy(), flags, cv2.BORDER_TRANSPARENT)

    y, u, v = plane(frame.y, photo.y, 1), plane(frame.u, photo.u, 2), plane(frame.v, photo.v, 2)
    return replace(frame, y=y, u=u, v=v)


def with_bars(frame, side_px=0, top_px=0):
    """Black bars of an even thickness, on both sides of the picture or above and below it."""

    def plane(pixels, step, black):
        return np.pad(pixels, ((top_px // step,), (side_px // step,)), constant_values=black)

    return replace(
        frame, y=plane(frame.y, 1, 16), u=plane(frame.u, 2, 128), v=plane(frame.v, 2, 128)
    )
