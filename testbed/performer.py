"""A camera in Chromium that shows a real person following the challenge's prompts.

The turns and the lifted chin are stretches of one clip, each joined to the resting face by a short
dissolve. Nobody in the corpus makes all five moves, so coming nearer is a zoom and the open mouth
is drawn. This tests the path from a prompt to a pass, and says nothing of how real people fare.
"""

import base64
import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from livegrain.video import Frame
from testbed import footage
from testbed.effects import zoomed
from testbed.watching import detector, face_box

CLIP = "long/s09-1.mp4"
# From where the head faces the camera to the end of the move, in seconds of the clip.
REST_S = (29.2, 30.8)
MOVES_S = {"left": (12.0, 12.45), "right": (8.1, 8.5), "up": (10.65, 9.5)}
DRAWN_FRAMES = 6
NEAREST = 1.3
JAW_DROP = 0.3  # of the width across the eyes
SCRIPT = Path(__file__).with_suffix(".js")


def perform(page, corpus):
    """Makes the performer the default camera of `page`, which gains `window.performer`."""
    page.add_init_script(f"({SCRIPT.read_text()})({_pictures(corpus / CLIP)})")


@cache
def _pictures(path):
    filmed = footage.clip(path)

    def stretch(from_s, to_s):
        frames = [each for each in filmed if min(from_s, to_s) <= each.time_s <= max(from_s, to_s)]
        return frames if from_s < to_s else frames[::-1]

    rest = stretch(*REST_S)
    box, shares = face_box(rest[0]), np.linspace(0, 1, DRAWN_FRAMES)
    moves = {move: stretch(*times_s) for move, times_s in MOVES_S.items()} | {
        "rest": rest,
        "empty": footage.scenery(1, fps=1),
        "nearer": [zoomed(rest[0], box, NEAREST**share) for share in shares],
        "mouth": [_open_mouthed(rest[0], box, JAW_DROP * share) for share in shares],
    }
    return json.dumps({move: list(map(_jpeg, frames)) for move, frames in moves.items()})


def _jpeg(frame):
    _, data = cv2.imencode(".jpg", frame.rgb()[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])
    return base64.b64encode(data).decode()


def _open_mouthed(frame, box, drop):
    """The lower lip and the chin pulled down, with darkness in the gap."""
    mesh = detector().mesh.landmarks(frame, box)[:, :2]
    eyes_px, (lips_x, lips_y) = np.linalg.norm(mesh[33] - mesh[263]), mesh[[13, 14]].mean(axis=0)
    x, y = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in (frame.width, frame.height)))
    across, below_px = (x - lips_x) / eyes_px, y - lips_y
    gap_px = drop * eyes_px * np.sqrt(np.clip(1 - (across / 0.28) ** 2, 0, 1))
    jaw_px = drop * eyes_px * np.exp(-((across / 0.7) ** 2) - (below_px / (1.5 * eyes_px)) ** 2)
    lowered_px = np.maximum(gap_px * (below_px < eyes_px / 2), jaw_px * (below_px / eyes_px * 2))
    source_y = y - np.clip(np.minimum(lowered_px, drop * eyes_px), 0, np.maximum(below_px, 0))
    rgb = cv2.remap(frame.rgb(), x, source_y.astype(np.float32), cv2.INTER_LINEAR)
    gap = cv2.blur(((below_px > 0) & (below_px < gap_px)).astype(np.float32), (3, 3))[..., None]
    return Frame.from_rgb((rgb * (1 - gap) + gap * (40, 15, 15)).astype(np.uint8))
