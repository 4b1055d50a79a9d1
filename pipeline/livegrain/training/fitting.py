"""From labelled clips to a bundle. The threshold comes from clips that fitting never saw."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegrain.errors import InputError
from livegrain.messages import FaceStatus
from livegrain.models.bundle import Bundle, BundleInfo
from livegrain.models.model import texture_scorer
from livegrain.session.votes import VoteRule
from livegrain.spec import CaptureSpec, bitrate_for
from livegrain.training.data import counted
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import train_and_dev
from livegrain.training.evaluation.metrics import equal_error
from livegrain.training.extract.extraction import Extraction, extract
from livegrain.training.extract.features import ClipFeatures, Windows
from livegrain.training.progress import warn_once
from livegrain.training.recipe import Recipe

_DEFAULTS = Extraction()
_MAX_NAMED_CLIPS = 10


def fit(clips: Sequence[Clip], recipe: Recipe, options: Extraction = _DEFAULTS) -> Bundle:
    """Clips of the test split are never read. A clip that cannot be used is named and left out."""
    train_and_dev(clips, recipe.dev_by, recipe.seed)  # too few clips: say so before the slow part
    extracted = extract([clip for clip in clips if clip.split != "test"], recipe.capture, options)
    train, dev = divide(extracted, recipe)
    texture = texture_bundle(extracted, train, dev, recipe, options)
    if not recipe.capture.pictures:
        return texture
    from livegrain.training.augment.views import extract_views
    from livegrain.training.learners.fusion import fuse

    views = extract_views(extracted, recipe.capture.pictures, options) if recipe.views else {}
    return fuse(texture, extracted, dev, views, recipe)


def texture_bundle(
    extracted: Sequence[ClipFeatures],
    train: Sequence[ClipFeatures],
    dev: Sequence[ClipFeatures],
    recipe: Recipe,
    options: Extraction,
) -> Bundle:
    """The texture model alone, at its equal error threshold."""
    arrays = fit_texture(train, dev, recipe, options)
    windows = Windows(dev, recipe.features)
    scores = texture_scores(arrays, windows, recipe)
    threshold, error = equal_error(live=scores[windows.live], attack=scores[~windows.live])
    info = BundleInfo(
        name=recipe.name,
        classifier=recipe.classifier,
        capture=CaptureSpec(recipe.features),
        rule=VoteRule(threshold=threshold),
        provenance=provenance(extracted, train, dev, recipe, options) | {"dev_window_eer": error},
    )
    return Bundle(info, arrays)


def divide(
    extracted: Sequence[ClipFeatures], recipe: Recipe
) -> tuple[list[ClipFeatures], list[ClipFeatures]]:
    """The clips to fit on, and those that stop the training and choose the threshold."""
    usable = [features for features in extracted if features.pairs]
    clips = dict.fromkeys(features.clip for features in usable)
    left_out = {
        features.clip: features for features in extracted if features.clip not in clips
    }.values()
    for features in left_out:
        if features.error:
            warn_once(f"{features.error}; left out")
    empty = [features for features in left_out if not features.error]
    for features in empty[:_MAX_NAMED_CLIPS]:
        warn_once(f"{features.clip.path}: no whole window ({_obstacle(features)}); left out")
    if len(empty) > _MAX_NAMED_CLIPS:
        warn_once(f"{counted(len(empty) - _MAX_NAMED_CLIPS, 'more clip')} with no window left out")
    try:
        train, dev = map(set, train_and_dev(list(clips), recipe.dev_by, recipe.seed))
    except InputError as error:
        raise InputError(f"with {counted(len(left_out), 'clip')} left out, {error}") from None
    return [t for t in usable if t.clip in train], [t for t in usable if t.clip in dev]


def _obstacle(features: ClipFeatures) -> str:
    seen = Counter(
        o.problem for o in features.observations if isinstance(o, FaceStatus) and o.problem
    )
    return seen.most_common(1)[0][0].replace("_", " ") if seen else "too short"


def fit_texture(
    train: Sequence[ClipFeatures],
    dev: Sequence[ClipFeatures],
    recipe: Recipe,
    options: Extraction = _DEFAULTS,
) -> dict[str, NDArray[Any]]:
    """A bundle's `texture.` arrays."""
    # Imported here because torch takes seconds, and the baselines do not need it.
    if recipe.classifier == "lstm":
        from livegrain.training.learners.network_fit import fit_network

        sides = Windows(train, recipe.features), Windows(dev, recipe.features)
        arrays = fit_network(*sides, recipe, options.cores, options.progress)
    else:
        from livegrain.training.learners.baseline_fit import fit_baseline

        arrays = fit_baseline(train, recipe.classifier, recipe.seed)
    return {f"texture.{name}": array for name, array in arrays.items()}


def texture_scores(
    arrays: dict[str, NDArray[Any]], windows: Windows, recipe: Recipe
) -> NDArray[Any]:
    """Scores from the arrays as they are stored, exactly as serving computes them."""
    stored = {name.removeprefix("texture."): array for name, array in arrays.items()}
    return np.concatenate(list(map(texture_scorer(recipe.classifier, stored), windows.batches())))


def provenance(
    extracted: Sequence[ClipFeatures],
    train: Sequence[ClipFeatures],
    dev: Sequence[ClipFeatures],
    recipe: Recipe,
    options: Extraction,
) -> dict[str, Any]:
    """No path, name or date: a bundle can be shared, and the same run gives the same bytes."""

    def described(some: Sequence[ClipFeatures]) -> dict[str, Any]:
        clips = {features.clip for features in some}
        return {
            "clips": dict(sorted(Counter(clip.label for clip in clips).items())),
            "sites": len({clip.site for clip in clips} - {None}),
            "subjects": len({clip.subject for clip in clips} - {None}),
            "windows": sum(len(features.pairs) for features in some),
        }

    used = {features.clip for features in (*train, *dev)}
    return {
        "livegrain": version("livegrain"),
        "settings": recipe.settings,
        "codecs": list(options.codecs),
        "bitrate_bps": bitrate_for(recipe.features.fps, options.bitrate_bps),
        "train": described(train),
        "dev": described(dev),
        "left_out_clips": len({features.clip for features in extracted} - used),
        "unreadable_clips": len({features.clip for features in extracted if features.error}),
        "clip_hashes": sorted({features.digest for features in (*train, *dev)}),
    }
