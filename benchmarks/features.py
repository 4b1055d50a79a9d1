"""The features against scikit-image and NumPy, and the cost of scoring with the LSTM.

Run alone with `python -m benchmarks.features`. Each figure is the median CPU time of a call.
Both sides take turns in one process, so that a busy machine slows them alike.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from skimage import data
from skimage.feature import local_binary_pattern

from benchmarks.table import HEADER, Row, at_least, under
from livegrain.features.colour import channels
from livegrain.features.frame import frame_features
from livegrain.features.riu2 import riu2
from livegrain.models.model import load_model
from livegrain.spec import FeatureSpec

TARGET = 150
_TURN_S = 0.02
_OTHER_SETTINGS = [(64, 32, 8), (256, 32, 8), (128, 8, 1), (128, 8, 8), (128, 16, 2), (128, 64, 8)]


def stock_features(rgb: np.ndarray, points: int = 32, radius: int = 8) -> np.ndarray:
    """The paper's vector, as a capable user would write it."""
    hsv = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL))
    y, cr, cb = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb))
    parts = []
    for plane in (*hsv, y, cb, cr):
        codes = local_binary_pattern(plane, points, radius, "uniform")
        parts.append(_shares(plane.astype(np.uint16) * 50 // 256, 50))
        parts.append(_shares(codes[radius:-radius, radius:-radius], points + 2))
    return np.concatenate(parts).astype(np.float32)


def _shares(codes: np.ndarray, bins: int) -> np.ndarray:
    return np.bincount(codes.astype(np.intp).ravel(), minlength=bins) / codes.size


def share_unlike_stock(rgb: np.ndarray, points: int, radius: int) -> float:
    """Of the six channels' interior pixels, those whose code is not scikit-image's."""
    planes, inner = channels(rgb, ("hsv", "ycbcr")), slice(radius, -radius)
    theirs = [local_binary_pattern(p, points, radius, "uniform")[inner, inner] for p in planes]
    return float((riu2(planes, points, radius) != theirs).mean())


def _stock_u2(grey: np.ndarray, points: int, radius: int) -> np.ndarray:
    return local_binary_pattern(grey, points, radius, "nri_uniform")[radius:-radius, radius:-radius]


def _stock_grey(rgb: np.ndarray, descriptor: str) -> np.ndarray:
    """scikit-image's (8, 1) operator is its nearest to the 3x3 ones; it has no t, d or mLBP."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    codes = _stock_u2(grey, 8, 1)
    if descriptor != "maatta":
        return _shares(codes, 59)
    blocks = [_shares(codes[y : y + 30, x : x + 30], 59) for y in (0, 16, 32) for x in (0, 16, 32)]
    whole = _shares(_stock_u2(grey, 16, 2), 243), _shares(_stock_u2(grey, 8, 2), 59)
    return np.concatenate([whole[0], *blocks, whole[1]])


def _cpu_ms(*calls: Callable[[], object], turns: int) -> list[float]:
    times: list[list[float]] = [[] for _ in calls]
    for call in calls:
        call()
    for _ in range(turns):
        for call, found in zip(calls, times, strict=True):
            end_s = time.process_time() + _TURN_S
            while (start_s := time.process_time()) < end_s:
                call()
                found.append(1000 * (time.process_time() - start_s))
    return [statistics.median(found) for found in times]


def _face(px: int) -> np.ndarray:
    """The public-domain portrait that comes with scikit-image."""
    return cv2.resize(data.astronaut()[40:200, 145:305], (px, px), interpolation=cv2.INTER_AREA)


def rows(quick: bool = False) -> Iterator[Row]:
    turns = 3 if quick else 9

    def compared(
        spec: FeatureSpec, stock: Callable[[np.ndarray], object], turns: int = turns
    ) -> tuple[str, str, float]:
        rgb = _face(spec.crop_px)
        ours, theirs = _cpu_ms(partial(frame_features, rgb, spec), partial(stock, rgb), turns=turns)
        return f"{ours:.3g} ms", f"{theirs:.3g} ms", theirs / ours

    paper = compared(FeatureSpec(), stock_features, 3 * turns)
    yield at_least("the 504 values of a 128 px crop", *paper, TARGET)
    unlike = 100 * share_unlike_stock(_face(128), 32, 8)
    yield under("its codes that differ from scikit-image's", unlike, 0.1, "%")
    for px, points, radius in _OTHER_SETTINGS:
        spec = FeatureSpec(crop_px=px, lbp_points=points, lbp_radius_px=radius)
        stock = partial(stock_features, points=points, radius=radius)
        share = share_unlike_stock(_face(px), points, radius)
        measure = f"{px} px, P={points}, R={radius} ({share:.2%} of codes differ)"
        yield Row(measure, *compared(spec, stock))
    for descriptor in ("lbp", "tlbp", "dlbp", "mlbp", "maatta"):
        spec = FeatureSpec(crop_px=64, descriptor=descriptor)
        stock = partial(_stock_grey, descriptor=descriptor)
        yield Row(f"{descriptor}, {spec.values} values of a 64 px face", *compared(spec, stock))

    model = load_model("ct-lstm")
    frames = model.bundle.info.capture.features.window_frames
    for batch in (1, 2, 8, 64):
        windows = np.tile(frame_features(_face(128)), (batch, frames, 1))
        (batch_ms,) = _cpu_ms(partial(model.score_texture, windows), turns=turns)
        yield Row(f"the LSTM, a window in a batch of {batch}", f"{batch_ms / batch:.2f} ms")


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
