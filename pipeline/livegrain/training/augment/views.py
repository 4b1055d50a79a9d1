"""Augmented wide crops of each clip, kept as embeddings.

A clip's views depend only on its own content, so every fold of a cross-validation shares them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import joblib
import numpy as np
from numpy.random import Generator

from livegrain.errors import InputError
from livegrain.faces.box import Box
from livegrain.faces.crop import rectangle_in, resample
from livegrain.messages import Floats, Image
from livegrain.models.backbone import load_backbone
from livegrain.spec import PictureSpec
from livegrain.training.augment.cameras import from_another_camera, log_uniform, reframed
from livegrain.training.augment.recapture import held_before, held_up
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.cache import VectorCache, source_revision
from livegrain.training.extract.extraction import Extraction, in_parallel
from livegrain.training.extract.features import ClipFeatures
from livegrain.video import Frame, read_frames

if TYPE_CHECKING:
    from livegrain.faces.detect.detector import FaceDetector

Views = dict[str, Floats]  # by `recipe.View`: (views, values)

_FRAMES = 8
_STILL_DRAWS = 2
_SOURCES = ("training/augment/*.py",)


def extract_views(
    extracted: Sequence[ClipFeatures], spec: PictureSpec, options: Extraction
) -> dict[Clip, Views]:
    """For each clip that could be read. The gates play no part: any face will do for training."""
    store = VectorCache(options.cache_dir)
    digests = {features.clip: features.digest for features in extracted if not features.error}
    stored = {clip: store.load_arrays(_key(clip, digest, spec)) for clip, digest in digests.items()}
    work = [
        joblib.delayed(_make)(clip, digests[clip], spec, options)
        for clip, views in stored.items()
        if views is None
    ]
    made = dict(in_parallel(work, "Augmenting", options))
    return {clip: made[clip] if views is None else views for clip, views in stored.items()}


def _key(clip: Clip, digest: str, spec: PictureSpec) -> object:
    return "views", source_revision(*_SOURCES), digest, clip.max_frames, clip.is_live, spec


@cache
def _detector() -> "FaceDetector":
    # MediaPipe takes seconds to import, and a full cache does not need it.
    from livegrain.faces.detect.detector import FaceDetector

    return FaceDetector()


def _make(clip: Clip, digest: str, spec: PictureSpec, options: Extraction) -> tuple[Clip, Views]:
    rng = np.random.default_rng(int(digest, 16))
    try:
        frames = _sample(islice(read_frames(clip.path), clip.max_frames), rng)
    except InputError:
        return clip, {}
    faces = [(frame, found[0].box) for frame in frames if (found := _detector().detect(frame))]
    if len(frames) == 1:
        faces *= _STILL_DRAWS
    crops: dict[str, list[Image]] = {}
    for kind, crop in draw_views(faces, clip.is_live, spec, rng):
        crops.setdefault(kind, []).append(crop)
    embed = load_backbone(spec, options.backbone_dir)
    views = {
        kind: np.array([embed(Frame.from_rgb(c).i420()) for c in some])
        for kind, some in crops.items()
    }
    VectorCache(options.cache_dir).store_arrays(_key(clip, digest, spec), views)
    return clip, views


def _sample(frames: Iterable[Frame], rng: Generator) -> list[Frame]:
    """A reservoir, so that a clip of any length needs the same memory."""
    kept: list[Frame] = []
    for count, frame in enumerate(frames, 1):
        if len(kept) < _FRAMES:
            kept.append(frame)
        elif (place := rng.integers(count)) < _FRAMES:
            kept[place] = frame
    return kept


def draw_views(
    faces: Sequence[tuple[Frame, Box]], live: bool, spec: PictureSpec, rng: Generator
) -> Iterator[tuple[str, Image]]:
    """A `varied` view of every face, a `close` one of every other, and if live `held` ones.

    A close view cuts the bezel away from most attacks, so the head must look at the face too.
    """
    for number, (frame, box) in enumerate(faces):

        def crop(low: float, high: float, frame: Frame = frame, box: Box = box) -> Image:
            return reframed(frame, box, spec.scale * log_uniform(rng, low, high), spec.size_px, rng)

        yield "varied", from_another_camera(crop(0.75, 1.3), rng)
        if number % 2 == 0:
            yield "close", from_another_camera(crop(0.45, 0.7), rng)
        if not live:
            continue
        holder = crop(0.7, 1.3, *faces[rng.integers(len(faces))])
        yield "held", from_another_camera(held_before(crop(0.8, 1.2), holder, rng), rng)
        if number % 2:
            yield "held", held_up(crop(0.75, 1.3), _corner(frame, spec.size_px, rng), rng)


def _corner(frame: Frame, size_px: int, rng: Generator) -> Image:
    """Some of the clip's own room: another clip's would carry its site across the folds."""
    x, y = (rng.integers(2, size=2) * (frame.width, frame.height)).tolist()
    region = rectangle_in(frame, Box(x, y, min(frame.width, frame.height) / 2))
    return resample(frame, region, size_px, size_px).rgb()
