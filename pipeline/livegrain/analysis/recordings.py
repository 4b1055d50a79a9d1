"""Judges a recording with the code that judges a live session."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from livegrain.analysis.outcome import Analysis
from livegrain.analysis.playback import OfflineSession
from livegrain.bursts import CropBurst, Measured, VectorBurst
from livegrain.errors import InputError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher, match_burst
from livegrain.faces.match.photo import MAX_PHOTO_BYTES, reference_portrait
from livegrain.faces.observer import Observer
from livegrain.features.frame import vector_burst
from livegrain.models.model import Model, load_model
from livegrain.models.scoring import SessionScorer
from livegrain.video import Frame, read_frames

__all__ = ["Analysis", "Reference", "analyze", "analyze_frames", "analyze_observations"]

_detector = cache(FaceDetector)


@cache
def _default_model(backbone_dir: Path | None) -> Model:
    return load_model("default", backbone_dir)


def _folder(variable: str) -> Path | None:
    return Path(value) if (value := os.environ.get(variable)) else None


class Reference:
    """The person whom a recording should show, from a JPEG, PNG or WebP photo."""

    def __init__(self, photo: str | Path, matcher_dir: Path | None = None) -> None:
        try:
            with Path(photo).open("rb") as file:
                data = file.read(MAX_PHOTO_BYTES + 1)
        except OSError as error:
            raise InputError(f"{photo}: cannot read the photo: {error.strerror}") from error
        portrait = reference_portrait(data, _detector(), str(photo))
        self.matcher = Matcher(matcher_dir or _folder("LIVEGRAIN_MATCHER_DIR"))
        self.template = self.matcher.embed(portrait).tobytes()


def analyze(
    path: str | Path,
    *,
    model: str | Path | Model | None = None,
    reference: str | Path | Reference | None = None,
    progress: Callable[[float], object] | None = None,
) -> Analysis:
    """Judges a video file. Raises `InputError` if it cannot be read.

    `model` is a shipped model's name, a bundle's path or a loaded model. With a `reference`
    photo, `authenticated` also needs the face to match it. `progress` is given each frame's time.
    """
    if reference is not None and not isinstance(reference, Reference):
        reference = Reference(reference)
    if not isinstance(model, Model):
        backbone_dir = _folder("LIVEGRAIN_BACKBONE_DIR")
        model = load_model(model, backbone_dir) if model else _default_model(backbone_dir)
    analysis = analyze_frames(read_frames(Path(path)), model, reference, progress)
    return replace(analysis, path=str(path))


def analyze_frames(
    frames: Iterable[Frame],
    model: Model,
    reference: Reference | None = None,
    progress: Callable[[float], object] | None = None,
) -> Analysis:
    """Judges frames whose times start at 0. No frame is kept."""
    info = model.bundle.info
    offline = OfflineSession(info.rule, reference.template if reference else None)
    observer = Observer(info.capture, _detector(), offline.origin)
    end_s = 0.0

    def observations() -> Iterator[Measured]:
        nonlocal end_s
        wants = offline.wants
        for frame in frames:
            end_s = frame.time_s
            for seen in observer.push(frame, wants):
                yield (
                    vector_burst(seen, info.capture.features)
                    if isinstance(seen, CropBurst)
                    else seen
                )
                wants = offline.wants
            if progress:
                progress(end_s)

    _score(observations(), model, offline, reference)
    return offline.result(end_s=end_s)


def analyze_observations(observations: Iterable[Measured], model: Model) -> Analysis:
    """Judges what an `Observer` gave, once its bursts hold vectors."""
    offline = OfflineSession(model.bundle.info.rule)
    _score(observations, model, offline, None)
    return offline.result()


def _score(
    observations: Iterable[Measured],
    model: Model,
    offline: OfflineSession,
    reference: Reference | None,
) -> None:
    scorer = SessionScorer(model)
    for seen in observations:
        if not isinstance(seen, VectorBurst):
            offline.apply(seen)
            continue
        offline.apply(scorer.score(seen, offline.authenticated))
        if reference and seen.portrait is not None:
            offline.apply(match_burst(reference.matcher, seen, reference.template))
