"""Two moving faces of different colour, and a model that tells them apart by that alone.

The model is no liveness detector. It accepts every window of one face and none of the other, so a
test of the plumbing knows each verdict beforehand, and can see whose frames a vote came from.
"""

import functools
import math

import cv2
import numpy as np
from skimage import data

from livegrain.faces.crop import face_crop
from livegrain.faces.detect.detector import FaceDetector
from livegrain.features.frame import burst_features
from livegrain.models.bundle import Bundle, BundleInfo, write_bundle
from livegrain.session.votes import VoteRule
from livegrain.spec import CaptureSpec
from livegrain.video import Frame
from livegrain_workers.player.feed import Recording

FPS = 15
WIDTH, HEIGHT = 320, 240
LAP_S = 7
_GAINS = {True: (1.0, 1.0, 1.0), False: (0.8, 1.0, 1.1)}


def frames(accepted=True):
    """scikit-image's public-domain portrait of an astronaut, drifting along an open path."""
    picture = np.clip(data.astronaut() * _GAINS[accepted], 0, 255).astype(np.uint8)
    for number in range(LAP_S * FPS):
        time_s = number / FPS
        move = cv2.getRotationMatrix2D((225, 120), 4 * math.sin(time_s), 1.0)
        move[:, 2] += (-85 + 6 * time_s, 4 * math.sin(0.7 * time_s) - 4)
        rgb = cv2.warpAffine(picture, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        yield Frame.from_rgb(rgb, time_s)


@functools.cache
def recording(accepted=True):
    return Recording.of(frames(accepted), fps=FPS, bitrate_bps=300_000, keyframe_every_s=1)


@functools.cache
def _bundle():
    capture, detector = CaptureSpec(), FaceDetector()

    def vector(accepted):
        frame = next(frames(accepted))
        crop = face_crop(frame, detector.detect(frame)[0].box, capture.features.crop_px)
        return burst_features(crop[None], capture.features)[0]

    good, bad = vector(True), vector(False)
    arrays = {
        "texture.centre": (good + bad) / 2,
        "texture.weights": 2 * (good - bad) / np.square(good - bad).sum(),
        "texture.bias": np.zeros(1, np.float32),
    }
    return Bundle(BundleInfo("marker", "lda", capture, VoteRule()), arrays)


def write_model(folder):
    """The accepted face scores about 1, and the other about -1."""
    path = folder / "marker.safetensors"
    write_bundle(_bundle(), path)
    return path
