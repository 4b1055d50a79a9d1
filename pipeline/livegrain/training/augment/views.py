"""Augmented pictures of each clip, kept as embeddings.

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
from livegrain.faces.crop import picture_crops
from livegrain.messages import Floats
from livegrain.models.backbone import embedded
from livegrain.spec import PictureSpec
from livegrain.training.augment.backdrops import with_backdrop
from livegrain.training.augment.cameras import Scene, filmed, log_uniform, reframed
from livegrain.training.augment.recapture import held_before
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.cache import VectorCache, source_revision
from livegrain.training.extract.extraction import Extraction, in_parallel
from livegrain.training.extract.features import ClipFeatures
from livegrain.video import Frame, read_frames
from livegrain.video.bars import Bars

if TYPE_CHECKING:
    from livegrain.faces.detect.detector import FaceDetector

Views = dict[str, Floats]  # by `recipe.View`: (views, every picture's values in turn)
Specs = tuple[PictureSpec, ...]

_FRAMES = 12
_STILL_DRAWS = 4
_SOURCES = ("training/augment/*.py",)


def extract_views(
    extracted: Sequence[ClipFeatures], specs: Specs, options: Extraction
) -> dict[Clip, Views]:
    """For each clip that could be read. The gates play no part: any face will do for training."""
    store = VectorCache(options.cache_dir)
    digests = {features.clip: features.digest for features in extracted if not features.error}
    stored = {
        clip: store.load_arrays(_key(clip, digest, specs)) for clip, digest in digests.items()
    }
    work = [
        joblib.delayed(_make)(clip, digests[clip], specs, options)
        for clip, views in stored.items()
        if views is None
    ]
    made = dict(in_parallel(work, "Augmenting", options))
    return {clip: made[clip] if views is None else views for clip, views in stored.items()}


def _key(clip: Clip, digest: str, specs: Specs) -> object:
    return "views", source_revision(*_SOURCES), digest, clip.max_frames, clip.is_live, specs


@cache
def _detector() -> "FaceDetector":
    # MediaPipe takes seconds to import, and a full cache does not need it.
    from livegrain.faces.detect.detector import FaceDetector

    return FaceDetector()


def _make(clip: Clip, digest: str, specs: Specs, options: Extraction) -> tuple[Clip, Views]:
    rng = np.random.default_rng(int(digest, 16))
    try:
        frames = _sample(islice(read_frames(clip.path), clip.max_frames), rng)
    except InputError:
        return clip, {}
    frames = [Bars.of(frame).cut_from(frame) for frame in frames]
    scenes = [Scene(f.rgb(), found[0].box) for f in frames if (found := _detector().detect(f))]
    if len(frames) == 1:
        scenes *= _STILL_DRAWS
    rows: dict[str, list[Floats]] = {}
    for kind, frame, box in draw_views(scenes, clip.is_live, rng):
        parts = embedded(picture_crops(frame, box, specs), specs, options.backbone_dir)
        rows.setdefault(kind, []).append(np.concatenate([*parts.values()]))
    views = {kind: np.stack(some) for kind, some in rows.items()}
    VectorCache(options.cache_dir).store_arrays(_key(clip, digest, specs), views)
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
    scenes: Sequence[Scene], live: bool, rng: Generator
) -> Iterator[tuple[str, Frame, Box]]:
    """Two `varied` views of each scene, a `close` one, and of every fourth live one a `held` one.

    A close view cuts the bezel away from most attacks, so the heads must look at the face too.
    """

    def wide(scene: Scene) -> Scene:
        return reframed(scene, log_uniform(rng, 2.6, 5), 1.3, rng)

    for number, scene in enumerate(scenes):
        close = reframed(scene, log_uniform(rng, 1.45, 2.1), 4, rng)
        for kind, framed in (("varied", wide(scene)), ("varied", wide(scene)), ("close", close)):
            yield kind, *filmed(with_backdrop(framed, rng), rng)
        if live and number % 4 == 0:
            shown = wide(scenes[rng.integers(len(scenes))])
            yield "held", *filmed(held_before(wide(scene), shown, rng), rng)
