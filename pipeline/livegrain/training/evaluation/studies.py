"""The experiments of the two papers, as changes to a base recipe."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

Settings = dict[str, Any]


def grid(values: Mapping[str, Sequence[Any]]) -> list[Settings]:
    """Every combination of the settings' values."""
    return [dict(zip(values, row, strict=True)) for row in product(*values.values())]


_CLASSIFIERS = ["chi-square", "lda", "svm"]
_UNITS = [64, 128, 240, 480]
_SPACES = [("hsv",), ("ycbcr",), ("rgb",), ("hsv", "ycbcr"), ("hsv", "ycbcr", "rgb")]

STUDIES: dict[str, list[Settings]] = {
    # Tables VII and VIII of C&T-LSTM, one setting at a time.
    "colour-spaces": grid({"colour_spaces": _SPACES}),
    "colour-bins": grid({"colour_bins": [8, 32, 50, 64]}),
    "points": grid({"lbp_points": [8, 32, 64]}),
    "radius": grid({"lbp_radius_px": [1, 8]}),
    "frames": grid({"window_frames": [10, 16, 30, 60]}),
    # Section V-B: colour alone, LBP alone, and both.
    "features": [{"lbp_points": 0}, {"colour_bins": 0}, {}],
    # Tables IV and V.
    "layers": grid({"hidden": [(480,), (240, 240)]}),
    # Table VI, with the features of section IV-C.
    "grid": grid(
        {
            "colour_spaces": [("ycbcr",)],
            "lbp_points": [8],
            "window_frames": [10],
            "optimiser": ["sgd", "adam", "rmsprop"],
            "batch_size": [32, 48, 64, 96],
            "dropout": [0.075, 0.125, 0.2, 0.5],
            "hidden": [(units,) * layers for layers in (1, 2) for units in _UNITS],
        }
    ),
    "baselines": [
        *grid(
            {
                "method": ["lbp", "tlbp", "dlbp", "mlbp"],
                "per_block": [False, True],
                "classifier": _CLASSIFIERS,
            }
        ),
        *grid({"method": ["maatta"], "classifier": _CLASSIFIERS}),
    ],
}
ABLATIONS = ("colour-spaces", "radius", "features")
