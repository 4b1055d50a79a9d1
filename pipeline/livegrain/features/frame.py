"""A face crop's vector. Training, `analyze` and the LBP workers all come through here."""

from typing import cast

import cv2
import numpy as np

from livegrain.bursts import Burst, CropBurst, VectorBurst
from livegrain.errors import InputError
from livegrain.features.colour import channels
from livegrain.features.grey import maatta_features, operator_features
from livegrain.features.histogram import histograms
from livegrain.features.riu2 import riu2
from livegrain.messages import Floats, Image
from livegrain.spec import FeatureSpec

_PAPER = FeatureSpec()


def frame_features(rgb_crop: Image, spec: FeatureSpec = _PAPER) -> Floats:
    """float32 (spec.values,) for a uint8 RGB face (height, width, 3).

    By default these are C&T-LSTM's 504 values: for each of H, S, V, Y, Cb and Cr, 50 colour bins
    and then 34 LBP bins, each histogram summing to 1. R is in pixels, so a crop of another size is
    first resampled to `spec.crop_px`.
    """
    rgb = np.asarray(rgb_crop)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise InputError(
            f"a face crop must be uint8 RGB (height, width, 3), not {rgb.dtype} {rgb.shape}"
        )
    size = (spec.crop_px, spec.crop_px)
    if rgb.shape[:2] != size:
        rgb = cast(Image, cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    if spec.descriptor == "colour-texture":
        return _colour_texture(channels(rgb, spec.colour_spaces), spec)
    grey = cast(Image, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    if spec.descriptor == "maatta":
        return maatta_features(grey)
    return operator_features(grey, spec.descriptor, spec.per_block)


def burst_features(i420_crops: Image, spec: FeatureSpec) -> Floats:
    """uint8 (frames, px * 3 / 2, px) to float32 (frames, spec.values)."""
    return np.stack([frame_features(crop_rgb(crop), spec) for crop in i420_crops])


def vector_burst(burst: CropBurst, spec: FeatureSpec) -> VectorBurst:
    shared = {name: getattr(burst, name) for name in Burst.__struct_fields__}
    return VectorBurst(vectors=burst_features(burst.frames, spec), **shared)


def crop_rgb(i420_crop: Image) -> Image:
    return cast(Image, cv2.cvtColor(i420_crop, cv2.COLOR_YUV2RGB_I420))


def _colour_texture(planes: Image, spec: FeatureSpec) -> Floats:
    parts = []
    if spec.colour_bins:
        parts.append(histograms(planes, 256, spec.colour_bins))
    if spec.lbp_points:
        bins = spec.lbp_points + 2
        parts.append(histograms(riu2(planes, spec.lbp_points, spec.lbp_radius_px), bins, bins))
    return np.concatenate(parts, axis=1).ravel()
