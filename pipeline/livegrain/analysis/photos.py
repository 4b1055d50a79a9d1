"""Judges one photo by the model's picture scorers.

This is weaker than video: there is no second look, no texture over time and no gate for a still.
"""

from functools import cache
from pathlib import Path

from livegrain.analysis.outcome import Analysis
from livegrain.errors import InputError
from livegrain.faces.crop import face_crop, picture_crops
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.quality.gates import Gates
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Tracker
from livegrain.messages import Wants
from livegrain.models.model import Model
from livegrain.session.policy import Strictness
from livegrain.session.windows import Vote
from livegrain.video import Frame
from livegrain.video.bars import Bars
from livegrain.video.stills import read_still

_LONGEST_PX = 1280
_detector = cache(FaceDetector)


def analyze_photo(path: str | Path, model: Model, strictness: Strictness = "normal") -> Analysis:
    """Raises `InputError` if the photo cannot be read, or the model has no picture scorer.

    The timeline is empty, because a photo authenticates no one.
    """
    info = model.bundle.info
    if not info.capture.pictures:
        raise InputError(f"{path}: the model {info.name} judges only video; use the default model")
    frame = Frame.from_rgb(read_still(Path(path), str(path), _LONGEST_PX))
    if info.capture.trim_bars:
        frame = Bars.of(frame).cut_from(frame)
    spec, now = info.capture.features, Thumbnail.of(frame)
    gates, track = Gates(spec.fps), Tracker(_detector(), spec.fps).follow(now, Wants())
    if not track:
        return Analysis(str(path), "inconclusive", None, gates.absence(now).value, [], [])
    if problem := gates.check(now, track, face_crop(frame, track.box, spec.crop_px), Wants()):
        return Analysis(str(path), "inconclusive", None, problem.value, [], [])

    rule = info.rule.at(strictness).raised(info.photo_margin)
    scores = model.pictures.score(picture_crops(frame, track.box, info.capture.pictures))
    score = rule.score(scores)
    vote = Vote(0, 0.0, score, rule.accepts(score), rule.unsure(score), scores=scores)
    if vote.unsure:
        return Analysis(str(path), "inconclusive", score, "photo_unclear", [], [vote])
    if vote.live:
        return Analysis(str(path), "live", score, "photo_live", [], [vote])
    return Analysis(str(path), "spoof", score, "presentation_attack", [], [vote])
