"""Every choice that shapes a trained model."""

from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from livegrain.errors import InputError
from livegrain.models.bundle import Classifier
from livegrain.spec import SERVING_FPS, CaptureSpec, Descriptor, FeatureSpec, PictureSpec

View = Literal["varied", "close", "held"]  # the kinds that `augment.views` draws
_Positive = Annotated[int, Meta(ge=1)]
_Share = Annotated[float, Meta(ge=0, lt=1)]
_Layers = Annotated[
    tuple[Annotated[int, Meta(ge=1, le=2048)], ...], Meta(min_length=1, max_length=2)
]

_COMMON = ("crop_px", "fps", "window_frames", "seed", "dev_by")
_LSTM = (
    *("colour_spaces", "colour_bins", "lbp_points", "lbp_radius_px", "hidden", "dropout"),
    *("input_dropout", "optimiser", "learning_rate", "batch_size", "epochs", "patience", "device"),
)
# Each method, with the settings that mean something to it.
METHODS = {
    "ct-lstm": (*_COMMON, *_LSTM),
    "fused": (*_COMMON, *_LSTM, "views"),
    **dict.fromkeys(("lbp", "tlbp", "dlbp", "mlbp"), (*_COMMON, "classifier", "per_block")),
    "maatta": (*_COMMON, "classifier"),
}
# The picture scorers of `fused`. Their heads are fitted together, and the first has the glance.
PICTURES = (
    PictureSpec("context", scale=3.5, size_px=140, layers=(4, 6, 8, 10, 12)),
    PictureSpec("face", scale=1.35, size_px=168, layers=(2, 4, 6, 8), pooling="class"),
)
# Beside the picture scorers, texture only breaks ties. Held out by site, this small model
# ranks clips no worse than the paper's: fine colour bins mostly learn the room.
_FUSED = {
    "fps": SERVING_FPS,
    "window_frames": 8,
    "crop_px": 64,
    "colour_bins": 4,
    "lbp_points": 16,
    "lbp_radius_px": 2,
    "hidden": (64,),
    "learning_rate": 5e-4,
}


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Build one with `make_recipe`. The defaults are C&T-LSTM's."""

    method: str = "ct-lstm"
    features: FeatureSpec = FeatureSpec()
    classifier: Classifier = "lstm"
    hidden: _Layers = (240, 240)
    dropout: _Share = 0.4  # after the first LSTM layer
    input_dropout: _Share = 0.0
    optimiser: Literal["rmsprop", "adam", "sgd"] = "rmsprop"
    learning_rate: Annotated[float, Meta(gt=0, le=10)] = 1e-4
    batch_size: _Positive = 32
    epochs: _Positive = 30
    patience: _Positive = 5  # epochs with no better development error
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    dev_by: Literal["site", "subject", "dataset", "clip"] | None = None
    views: tuple[View, ...] = ("varied", "close")  # `held` costs more live clips than it gains

    @property
    def capture(self) -> CaptureSpec:
        fused = self.method == "fused"
        return CaptureSpec(self.features, PICTURES if fused else (), trim_bars=fused)

    @property
    def name(self) -> str:
        if self.classifier == "lstm":
            return self.method
        return f"{self.method}{'-blocks' * self.features.per_block}-{self.classifier}"

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments of `make_recipe` that give this recipe."""
        flat = msgspec.to_builtins(self) | msgspec.to_builtins(self.features)
        return {name: flat[name] for name in ("method", *METHODS[self.method])}


def make_recipe(method: str = "fused", **settings: Any) -> Recipe:
    """`settings` are fields of `Recipe` or of `FeatureSpec`. The rest are the method's own."""
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; use one of {', '.join(METHODS)}")
    for name in settings:
        if name not in METHODS[method]:
            raise InputError(f"the method {method} has no setting {name.replace('_', '-')}")
    if method == "fused":
        settings = _FUSED | settings
    if method in get_args(Descriptor):
        settings = {"descriptor": method, "crop_px": 64, "classifier": "svm"} | settings
        if settings["classifier"] not in ("chi-square", "lda", "svm"):
            raise InputError("the classifier must be chi-square, lda or svm")
    elif len(settings.get("hidden", ())) == 1:
        settings = {"input_dropout": 0.1, "dropout": 0.5} | settings  # Table IV
    features = {k: settings.pop(k) for k in FeatureSpec.__struct_fields__ if k in settings}
    try:
        return msgspec.convert({"method": method, "features": features, **settings}, Recipe)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        setting = place.removeprefix("features").strip(".`").partition("[")[0].replace("_", "-")
        raise InputError(f"{setting or 'features'}: {problem}") from None
