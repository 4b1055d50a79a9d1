"""What a model needs from the video. These values come from its bundle, never from settings."""

import hashlib
from itertools import pairwise
from typing import Literal, get_args

import msgspec

ColourSpace = Literal["hsv", "ycbcr", "rgb"]
# "colour-texture" is C&T-LSTM's vector. The others are the grey descriptors of Chingovska et al.
Descriptor = Literal["colour-texture", "lbp", "tlbp", "dlbp", "mlbp", "maatta"]


SERVING_FPS = 8.0  # the default model's. A session's cost is mostly a cost for each frame.


def bitrate_for(fps: float, chosen_bps: int | None = None) -> int:
    """The bit/s that a 640x480 camera is asked for, and that a model is trained through."""
    return chosen_bps or round(50_000 * min(max(fps, 2), 15))


class FeatureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How face crops are sampled and turned into vectors. The defaults are C&T-LSTM's."""

    crop_px: int = 128
    fps: float = 15.0
    window_frames: int = 16
    descriptor: Descriptor = "colour-texture"
    colour_spaces: tuple[ColourSpace, ...] = ("hsv", "ycbcr")
    colour_bins: int = 50  # 0 leaves the colour histograms out
    lbp_points: int = 32  # P; 0 leaves the LBP histograms out
    lbp_radius_px: int = 8  # R
    per_block: bool = False  # the 3x3 operators: nine blocks in place of the whole face

    def __post_init__(self) -> None:
        spaces = set(self.colour_spaces)
        rules = {
            "the crop must be an even size from 32 to 512 px": (
                32 <= self.crop_px <= 512 and self.crop_px % 2 == 0
            ),
            "the frame rate must be from 1 to 60": 1 <= self.fps <= 60,
            "a window must have from 2 to 120 frames": 2 <= self.window_frames <= 120,
            f"the descriptor must be one of {', '.join(get_args(Descriptor))}": (
                self.descriptor in get_args(Descriptor)
            ),
            f"colour spaces must be some of {', '.join(get_args(ColourSpace))}, each once": (
                0 < len(spaces) == len(self.colour_spaces) and spaces <= set(get_args(ColourSpace))
            ),
            "colour bins must be from 0 to 256": 0 <= self.colour_bins <= 256,
            "LBP points must be 0, or from 4 to 64": (
                self.lbp_points == 0 or 4 <= self.lbp_points <= 64
            ),
            "the LBP radius must be at least 1 px and under half the crop": (
                1 <= self.lbp_radius_px < self.crop_px / 2
            ),
            "colour bins and LBP points cannot both be 0": self.colour_bins + self.lbp_points > 0,
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(rule)

    @property
    def burst_frames(self) -> int:
        """Frames in one message. A window is the last `window_frames` of two bursts."""
        return (self.window_frames + 1) // 2

    @property
    def values(self) -> int:
        """The length of one frame's vector."""
        if self.descriptor == "colour-texture":
            lbp_bins = self.lbp_points + 2 if self.lbp_points else 0
            return 3 * len(self.colour_spaces) * (self.colour_bins + lbp_bins)
        if self.descriptor == "maatta":
            return 833
        return 531 if self.per_block else 59


class PictureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The crop that one picture scorer sees: the face box enlarged `scale` times."""

    name: str = "context"
    scale: float = 3.5
    size_px: int = 140
    layers: tuple[int, ...] = (4, 6, 8, 10, 12)  # of the backbone, counted from 1
    # Read at each layer: the mean patches of the middle and the surround, or the class token.
    pooling: Literal["patches", "class"] = "patches"

    def __post_init__(self) -> None:
        if not 1 <= self.scale <= 10:
            raise ValueError("a picture's scale must be from 1 to 10")
        if self.size_px not in range(56, 519, 14):
            raise ValueError("a picture's size must be a multiple of 14 px, from 56 to 518")
        if not self.layers or not all(a < b for a, b in pairwise((0, *self.layers, 13))):
            raise ValueError("the backbone's layers must be from 1 to 12, in order")


class CaptureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that ingest and the LBP workers must know of a model."""

    features: FeatureSpec = FeatureSpec()
    pictures: tuple[PictureSpec, ...] = ()
    trim_bars: bool = False  # black bars are cut away before anything looks at a frame

    @property
    def fingerprint(self) -> str:
        """Equal for two specs exactly when their messages are interchangeable."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]
