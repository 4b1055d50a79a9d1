"""Adds the picture scorers to a texture model, and chooses how they all vote together.

Every choice is made on scores of clips that the scorer had not seen, and each is one number, so
that a few sites are enough to make it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize

from livegrain.errors import InputError
from livegrain.models.backbone import REPO, SHA256, embedding_values, part_values
from livegrain.models.bundle import Bundle
from livegrain.models.model import texture_scorer
from livegrain.models.pictures import GLANCE
from livegrain.session.votes import TEXTURE, Term, VoteRule
from livegrain.training.augment.views import Views
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import Fold, folds, has_both_classes
from livegrain.training.evaluation.metrics import equal_error
from livegrain.training.extract.features import ClipFeatures, Windows
from livegrain.training.learners.head import SERVED, Head, clip_weights, fit_head, gather
from livegrain.training.recipe import Recipe

_INNER_FOLDS = 5
# A glance is asked only about a face that is still like its baseline, which few attacks are.
_GLANCE_MISSES = 0.05
# The rest are in log-odds. Texture scores shift from camera to camera by more than they differ
# between the classes, so they only break ties. A limit fitted on a few sites did worse on others.
_TEXTURE_LIMIT = 0.1
# `spoof` is an accusation, so it needs long odds. Between that and `live` is `pending`.
_SPOOF_MARGIN = 3.0
_HIGH_MARGIN = 1.0
_PHOTO_MARGIN = 0.5


def fuse(
    texture: Bundle,
    extracted: Sequence[ClipFeatures],
    dev: Sequence[ClipFeatures],
    views: Mapping[Clip, Views],
    recipe: Recipe,
) -> Bundle:
    """`dev` holds those of `extracted` that the texture model was not fitted on."""
    examples = gather(extracted, views, recipe.views)
    dev_clips = list(dict.fromkeys(features.clip for features in dev))
    if any(clip.split == "dev" for clip in dev_clips):  # a protocol's, which is never fitted on
        fitted = [clip for clip in examples if clip.split != "dev" and clip not in dev_clips]
        trials = [Fold(fitted, dev_clips)]
    else:
        fitted = list(examples)
        trials = folds(fitted, recipe.dev_by, _INNER_FOLDS, recipe.seed)
    specs = recipe.capture.pictures
    sizes = [embedding_values(spec) for spec in specs]
    head, unseen = _heads(examples, fitted, trials, sizes)
    dev = [features for features in dev if features.clip in unseen]
    if not has_both_classes([features.clip for features in dev]):
        raise InputError("too few sites or subjects have both classes to test the heads on")

    # The views count too, so that the odds hold on other cameras than the footage's own.
    scores = [blind.score(_real(examples[clip])) for clip, blind in unseen.items()]
    counts, pooled = list(map(len, scores)), np.concatenate(scores)
    live = np.repeat([clip.is_live for clip in unseen], counts)
    gain, shift = _log_odds(pooled, live, clip_weights(list(unseen), counts))
    terms = [Term(spec.name, gain) for spec in specs]
    terms.append(_texture_term(texture, dev))

    own: dict[str, Any] = {}
    for spec, weight in zip(specs, np.split(head.weight, np.cumsum(sizes)[:-1]), strict=True):
        own |= {f"{spec.name}.weight": weight, f"{spec.name}.bias": head.bias / len(specs)}
    glance, glances = _heads(examples, fitted, trials, [part_values(specs[0])])
    if (floor := _glance_floor(examples, glances, unseen, -shift / gain)) is not None:
        own |= {"glance.weight": glance.weight, "glance.bias": glance.bias, "glance.floor": floor}
        # A glance at its floor is just out of doubt, whatever the texture.
        centre = floor - (_HIGH_MARGIN + _TEXTURE_LIMIT - shift) / gain
        terms.append(Term(GLANCE, gain, centre))
    rule = VoteRule(-shift, tuple(terms), spoof_margin=_SPOOF_MARGIN, high_margin=_HIGH_MARGIN)

    used = {features.digest for features in extracted if features.clip in examples}
    facts = texture.info.provenance | {
        "clip_hashes": sorted(used | set(texture.info.provenance["clip_hashes"])),
        "pictures": {
            "backbone": REPO,
            "backbone_sha256": SHA256,
            "clips": len(fitted),
            "examples": sum(len(some) for clip in fitted for some in examples[clip].values()),
            "held_out_clips": len(unseen),
            "held_out_eer": equal_error(live=pooled[live], attack=pooled[~live])[1],
        },
    }
    info = replace(
        texture.info,
        capture=recipe.capture,
        rule=rule,
        provenance=facts,
        photo_margin=_PHOTO_MARGIN,
    )
    arrays = {name: np.array(value, np.float32, ndmin=1) for name, value in own.items()}
    return Bundle(info, {**texture.arrays, **arrays})


def _real(views: Views) -> NDArray[Any]:
    """Simulated attacks train, and are never evidence."""
    return np.concatenate([some for kind, some in views.items() if kind != "held"])


def _heads(
    examples: Mapping[Clip, Views],
    fitted: Sequence[Clip],
    trials: Sequence[Fold],
    sizes: Sequence[int],
) -> tuple[Head, dict[Clip, Head]]:
    """The head for `fitted`, and for each tested clip one that has not seen it."""

    def fit(clips: Sequence[Clip]) -> Head:
        return fit_head({clip: examples[clip] for clip in clips}, sizes)

    head = fit(fitted)
    unseen: dict[Clip, Head] = {}
    for train, test in trials:
        if has_both_classes(train):
            blind = head if train is fitted else fit(train)
            unseen |= {clip: blind for clip in test if SERVED in examples[clip]}
    return head, unseen


def _glance_floor(
    examples: Mapping[Clip, Views],
    glances: Mapping[Clip, Head],
    unseen: Mapping[Clip, Head],
    accepted: float,
) -> float | None:
    """A glance that few unseen attacks reach, of those that the whole head rejects."""
    scores: list[float] = []
    for clip in (clip for clip in unseen if not clip.is_live):
        served = examples[clip][SERVED]
        rejected = unseen[clip].score(served) < accepted
        scores += glances[clip].score(served[rejected]).tolist()
    return float(np.quantile(scores, 1 - _GLANCE_MISSES)) if scores else None


def _texture_term(texture: Bundle, dev: Sequence[ClipFeatures]) -> Term:
    """Texture has its full say at one deviation from its own threshold."""
    score = texture_scorer(texture.info.classifier, texture.part(TEXTURE))
    batches = Windows(dev, texture.info.capture.features).batches()
    deviation = max(float(np.concatenate(list(map(score, batches))).std()), 1e-6)
    return Term(TEXTURE, _TEXTURE_LIMIT / deviation, texture.info.rule.threshold, _TEXTURE_LIMIT)


def _log_odds(scores: NDArray[Any], live: NDArray[Any], weights: NDArray[Any]) -> list[float]:
    """A logistic fit's gain and shift, within bounds that also hold when the classes separate."""
    signs, exact = np.where(live, 1, -1), scores.astype(np.float64)

    def loss(line: NDArray[Any]) -> float:
        return float(weights @ np.logaddexp(0, -signs * (line[0] * exact + line[1])))

    found = minimize(loss, (6.5, 0), bounds=((1, 12), (-12, 12))).x
    return [round(float(value), 4) for value in found]
