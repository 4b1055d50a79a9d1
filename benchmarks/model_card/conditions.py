"""What is done to held-out footage before it is judged. None of it shares code with training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np
from skimage import data

from livegrain.faces.box import Box
from livegrain.faces.crop import resample, square_in
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Tracker
from livegrain.messages import Wants
from livegrain.spec import SERVING_FPS
from livegrain.video import Frame
from livegrain.video.codec import camera_size, thinned, through_codec
from testbed.effects import dimmed, with_bars
from testbed.footage import clip, fitted
from testbed.watching import detector

SECONDS = 3.1  # five windows


@cache
def _segmenter():
    from mediapipe.python.solutions.selfie_segmentation import SelfieSegmentation

    return SelfieSegmentation(model_selection=1)


@cache
def _scenery(width: int, height: int):
    return cv2.resize(data.rocket(), (width, height))


@dataclass
class Footage:
    """The start of one clip."""

    source: list[Frame]

    @classmethod
    def of(cls, path) -> "Footage":
        return cls(clip(path, seconds=SECONDS + 0.4))

    @cached_property
    def frames(self) -> list[Frame]:
        size = camera_size(self.source[0].width, self.source[0].height)
        return [fitted(f, *size) for f in thinned(self.source, SERVING_FPS) if f.time_s < SECONDS]

    @cached_property
    def boxes(self) -> list[Box]:
        tracker, first = Tracker(detector(), SERVING_FPS), self.frames[0]
        tracks = [tracker.follow(Thumbnail.of(frame), Wants()) for frame in self.frames]
        middle = Box(first.width / 2, first.height / 2, first.height / 3)
        box, found = next((track.box for track in tracks if track), middle), []
        for track in tracks:  # a little behind the face, or it would seem frozen
            found.append(box := box.towards(track.box, 0.5) if track else box)
        return found

    @cached_property
    def masks(self) -> list[np.ndarray]:
        """Of the person, from the segmenter that video calls use."""
        return [_segmenter().process(f.rgb()).segmentation_mask.copy() for f in self.frames]

    def painted(self, paint) -> Iterator[Frame]:
        return (Frame.from_rgb(paint(frame.rgb()), frame.time_s) for frame in self.frames)

    def before(self, backdrop) -> Iterator[Frame]:
        for frame, mask in zip(self.frames, self.masks, strict=True):
            rgb = frame.rgb()
            yield Frame.from_rgb(cv2.blendLinear(rgb, backdrop(rgb), mask, 1 - mask), frame.time_s)

    def later(self, start_s: float) -> Iterator[Frame]:
        return (frame for frame in self.source if frame.time_s >= start_s)


def _close(footage: Footage) -> Iterator[Frame]:
    for frame, box in zip(footage.frames, footage.boxes, strict=True):
        yield resample(frame, square_in(frame, box.scaled(1.6)), 480, 480)


def _barred(footage: Footage) -> Iterator[Frame]:
    """An upright picture in a wide frame, moved so that the face stays in it."""
    for frame in footage.frames:
        width = min(frame.width, frame.height * 3 // 8 * 2)
        left = int(np.clip(footage.boxes[0].x - width / 2, 0, frame.width - width)) // 2
        y, u, v = frame.y[:, 2 * left :], frame.u[:, left:], frame.v[:, left:]
        upright = replace(frame, y=y[:, :width], u=u[:, : width // 2], v=v[:, : width // 2])
        yield with_bars(upright, side_px=width * 2 // 10 * 2)


def _framed(footage: Footage) -> Iterator[Frame]:
    x, y, side = footage.boxes[0]
    corners = np.rint([(x - 1.05 * side, y - 1.25 * side), (x + 1.05 * side, y + 1.5 * side)])
    start, end = corners.astype(int).tolist()
    return footage.before(
        lambda rgb: cv2.rectangle(rgb.copy(), start, end, (18, 18, 20), round(0.14 * side))
    )


def _small(footage: Footage) -> Iterator[Frame]:
    for frame in footage.frames:
        shrink = 240 / min(frame.width, frame.height)
        yield fitted(frame, *(2 * round(px * shrink / 2) for px in (frame.width, frame.height)))


def _tinted(*gains: float):
    return lambda footage: footage.painted(lambda rgb: cv2.transform(rgb, np.diag(gains)))


def _sent(change):
    return lambda footage: through_codec(change(footage), "h264")


AS_FILMED, CLOSE = "as filmed", "cropped to 1.6 faces, so that no bezel shows"
Condition = Callable[[Footage], Iterator[Frame]]
FOR_BOTH: dict[str, Condition] = {
    AS_FILMED: _sent(lambda footage: footage.frames),
    CLOSE: _sent(_close),
    "VP8 at 10 fps, 0.2 s later": lambda footage: through_codec(footage.later(0.2), "vp8", 10),
    "black bars": _sent(_barred),
    "a replaced background": _sent(lambda f: f.before(lambda rgb: _scenery(*rgb.shape[1::-1]))),
    "grey": _sent(lambda f: (replace(x, u=x.u * 0 + 128, v=x.v * 0 + 128) for x in f.frames)),
}
FOR_ATTACKS: dict[str, Condition] = FOR_BOTH | {
    "H.264 at 5 fps, 0.4 s later": lambda footage: through_codec(footage.later(0.4), "h264", 5),
    "as stored, with no further codec": lambda footage: footage.later(0),
}
FOR_LIVE: dict[str, Condition] = FOR_BOTH | {
    "a dark frame behind the head": _sent(_framed),
    "a blurred background": _sent(lambda f: f.before(lambda rgb: cv2.blur(rgb, (25, 25)))),
    "pixel values doubled": _sent(_tinted(2, 2, 2)),
    "three stops less light": _sent(lambda f: (dimmed(frame, 3) for frame in f.frames)),
    "a warm cast": _sent(_tinted(1.2, 1, 0.8)),
    "a cool cast": _sent(_tinted(0.8, 1, 1.2)),
    "240 px": _sent(_small),
}
