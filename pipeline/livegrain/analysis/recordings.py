"""Judges a recording with the code that judges a live session."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from livegrain.analysis.outcome import Analysis
from livegrain.analysis.photos import analyze_photo
from livegrain.analysis.pipeline import OfflinePipeline
from livegrain.analysis.playback import OfflineSession
from livegrain.api.requests import read_policy
from livegrain.bursts import Measured
from livegrain.errors import InputError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher, is_downloaded
from livegrain.faces.match.photo import MAX_PHOTO_BYTES, reference_portrait
from livegrain.models.model import Model, load_model
from livegrain.session.policy import PRESETS, Policy
from livegrain.session.record import Options
from livegrain.video import Frame, read_frames
from livegrain.video.stills import SUFFIXES

__all__ = ["Analysis", "Reference", "analyze", "analyze_frames", "analyze_observations"]

_detector = cache(FaceDetector)


@cache
def _default_model(backbone_dir: Path | None) -> Model:
    return load_model("default", backbone_dir)


def _folder(variable: str) -> Path | None:
    return Path(value) if (value := os.environ.get(variable)) else None


@cache
def _matcher(folder: Path | None) -> Matcher:
    return Matcher(folder)


class Reference:
    """The person whom a recording should show, from a photo."""

    def __init__(self, photo: str | Path, matcher_dir: Path | None = None) -> None:
        try:
            with Path(photo).open("rb") as file:
                data = file.read(MAX_PHOTO_BYTES + 1)
        except OSError as error:
            raise InputError(f"{photo}: cannot read the photo: {error.strerror}") from error
        portrait = reference_portrait(data, _detector(), str(photo))
        self.matcher = _matcher(matcher_dir or _folder("LIVEGRAIN_MATCHER_DIR"))
        self.template = self.matcher.template(portrait)


def analyze(
    path: str | Path,
    *,
    model: str | Path | Model | None = None,
    reference: str | Path | Reference | None = None,
    policy: str | Mapping[str, Any] = "standard",
    progress: Callable[[float], object] | None = None,
) -> Analysis:
    """Judges a video as a passive session would, or a photo. A bad file is an `InputError`.

    `model` is a shipped model's name, a bundle's path or a loaded model. With a `reference`
    photo, `authenticated` also needs the face to match it. Without one, the first face is matched
    if the matcher is on disk. `policy` is a preset's name, or a preset with overrides. `progress`
    is given each frame's time.
    """
    rules = read_policy(policy)
    if reference is not None and not isinstance(reference, Reference):
        reference = Reference(reference)
    if not isinstance(model, Model):
        backbone_dir = _folder("LIVEGRAIN_BACKBONE_DIR")
        model = load_model(model, backbone_dir) if model else _default_model(backbone_dir)
    if Path(path).suffix.lower() in SUFFIXES and not Path(path).is_dir():
        if reference:
            raise InputError(f"{path}: a photo authenticates no one, so it takes no reference")
        return analyze_photo(path, model, rules.strictness)
    matcher_dir = _folder("LIVEGRAIN_MATCHER_DIR")
    person = reference or (_matcher(matcher_dir) if matcher_dir or is_downloaded() else None)
    analysis = analyze_frames(read_frames(Path(path)), model, person, progress, rules)
    return replace(analysis, path=str(path))


def analyze_frames(
    frames: Iterable[Frame],
    model: Model,
    person: Reference | Matcher | None = None,
    progress: Callable[[float], object] | None = None,
    policy: Policy = PRESETS["standard"],
) -> Analysis:
    """Judges frames whose times start at 0. With a bare matcher, the first face is the person."""
    rule = model.bundle.info.rule
    if isinstance(person, Reference):
        offline = OfflineSession(
            rule, Options(match="reference", policy=policy), (person.template,)
        )
        person = person.matcher
    else:
        offline = OfflineSession(
            rule, Options(match="first_face" if person else None, policy=policy)
        )
    pipeline, end_s = OfflinePipeline(offline, model, _detector(), person), 0.0
    for frame in frames:
        pipeline.push(frame)
        end_s = frame.time_s
        if progress:
            progress(end_s)
    return offline.result(end_s=end_s)


def analyze_observations(observations: Iterable[Measured], model: Model) -> Analysis:
    """Judges what an `Observer` gave, once its bursts hold vectors."""
    offline = OfflineSession(model.bundle.info.rule)
    pipeline = OfflinePipeline(offline, model, _detector())
    for seen in observations:
        pipeline.judge(seen)
    return offline.result()
