"""A picture of what the features see in one face."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from livegrain.errors import InputError
from livegrain.faces.crop import face_crop
from livegrain.faces.detect.detector import FaceDetector
from livegrain.features.colour import CHANNEL_NAMES, channels
from livegrain.features.frame import crop_rgb, frame_features
from livegrain.features.riu2 import riu2
from livegrain.messages import Image
from livegrain.spec import FeatureSpec
from livegrain.video import read_frames
from livegrain.video.codec import CodecChoice, through_codec


def first_face(
    path: Path, spec: FeatureSpec, from_s: float = 0.0, codec: CodecChoice = "none"
) -> tuple[float, Image]:
    """The time and the RGB crop of the first face at or after `from_s`."""
    detector, end_s = FaceDetector(), 0.0
    for frame in through_codec(read_frames(path), codec, spec.fps):
        end_s = frame.time_s
        if frame.time_s >= from_s and (faces := detector.detect(frame)):
            return frame.time_s, crop_rgb(face_crop(frame, faces[0].box, spec.crop_px))
    if end_s < from_s:
        raise InputError(f"{path}: ends at {end_s:.1f} s, before {from_s:g} s")
    raise InputError(f"{path}: no face was found from {from_s:g} s on")


def feature_figure(rgb: Image, spec: FeatureSpec, title: str) -> Figure:
    """A column for each channel: its pixels, colour histogram, LBP codes and their histogram."""
    names = [name for space in spec.colour_spaces for name in CHANNEL_NAMES[space]]
    planes = channels(rgb, spec.colour_spaces)
    codes = riu2(planes, spec.lbp_points, spec.lbp_radius_px)
    values = frame_features(rgb, spec).reshape(len(names), -1)
    colour, texture = np.split(values, [spec.colour_bins], axis=1)

    figure = Figure(figsize=(2.6 + 2.1 * len(names), 8.2), layout="constrained")
    figure.suptitle(title, parse_math=False)
    cells = figure.add_gridspec(4, 1 + len(names), height_ratios=(3, 2, 3, 2))
    face = figure.add_subplot(cells[0, 0], title=f"crop, {spec.crop_px} px", xticks=[], yticks=[])
    face.imshow(rgb)
    for at, name in enumerate(names):
        pixels, shades, coded, counts = (figure.add_subplot(cells[r, at + 1]) for r in range(4))
        pixels.imshow(planes[at], cmap="gray")
        pixels.set(title=name, xticks=[], yticks=[])
        shades.stairs(colour[at], np.linspace(0, 256, spec.colour_bins + 1), fill=True)
        shades.set(xlim=(0, 256), xlabel=f"{name}, {spec.colour_bins} bins")
        coded.imshow(codes[at], cmap="gray", vmin=0, vmax=spec.lbp_points + 1)
        coded.set(title=f"LBP of {name}", xticks=[], yticks=[])
        counts.bar(range(spec.lbp_points + 2), texture[at], width=1)
        # The bin of non-uniform patterns would flatten all the others on a linear scale.
        counts.set(yscale="log", ylim=(1e-4, 1), xlabel=f"code; {spec.lbp_points + 1} is mixed")
        if at == 0:
            shades.set_ylabel("share of pixels")
            counts.set_ylabel("share of pixels")
    return figure


def encoded(figure: Figure, kind: str) -> bytes:
    """`kind` is png, jpg, svg or pdf."""
    data = io.BytesIO()
    figure.savefig(data, format=kind, dpi=100)
    return data.getvalue()
