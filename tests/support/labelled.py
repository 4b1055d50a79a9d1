"""Clips whose scores are known beforehand, so that figures can be worked out on paper.

A scripted clip is a list of numbers, one for each burst, and None where there is no face. Under
`scripted_bundle` a window scores the mean of its two bursts' numbers.
"""

import json
from itertools import product

import numpy as np

from livegrain.bursts import VectorBurst
from livegrain.errors import InputError
from livegrain.messages import FaceStatus, Problem, Stamp
from livegrain.models.bundle import Bundle, BundleInfo
from livegrain.session.votes import VoteRule
from livegrain.spec import CaptureSpec, FeatureSpec

BURST_S = 0.5
FEATURES = FeatureSpec(descriptor="lbp", crop_px=64)


def scripted_bundle(threshold=0.0):
    weights = np.eye(FEATURES.values, dtype=np.float32)[0]
    arrays = {"centre": 0 * weights, "weights": weights, "bias": np.zeros(1, np.float32)}
    info = BundleInfo("scripted", "lda", CaptureSpec(FEATURES), VoteRule(threshold))
    return Bundle(info, {f"texture.{name}": array for name, array in arrays.items()})


def scripted_observations(levels):
    rng = np.random.default_rng(0)
    found = []
    for index, level in enumerate(levels):
        stamp = Stamp("clip", at_s=BURST_S * (index + 1))
        if level is None:
            found.append(FaceStatus(stamp, Problem.NO_FACE))
        else:
            frames = rng.random((FEATURES.burst_frames, FEATURES.values), np.float32) / 10
            frames[:, 0] = level
            found.append(VectorBurst(stamp=stamp, index=index, vectors=frames))
    return found


def scripted_vectors(clip, captures, codecs, *_):
    """Stands in for decoding and face detection, for files that `write_scripts` made."""
    try:
        levels = json.loads(clip.path.read_text())["levels"]
    except ValueError:
        raise InputError(f"{clip.path}: not a video") from None
    return dict.fromkeys(product(codecs, captures), scripted_observations(levels))


def write_scripts(folder, rows, columns=""):
    """Gives the manifest. A row is a label, its levels, and a cell for each further column."""
    folder.mkdir(exist_ok=True)
    lines = [f"path,label,{columns}"]
    for number, (label, levels, *cells) in enumerate(rows):
        script = {"name": f"{folder.name} {number}", "levels": levels}
        (folder / f"{number}.mp4").write_text(json.dumps(script))
        lines.append(",".join([f"{number}.mp4", label, *cells]))
    (folder / "clips.csv").write_text("\n".join(lines))
    return folder / "clips.csv"
