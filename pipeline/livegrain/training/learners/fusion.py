"""Adds the context scorer to a texture model, and chooses how the two vote together.

Every choice is made on scores of clips that the scorer had not seen, and each is one number, so
that a few sites are enough to make it.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize

from livegrain.errors import InputError
from livegrain.models.backbone import PART_VALUES, REPO, SHA256
from livegrain.models.bundle import Bundle
from livegrain.models.model import texture_scorer
from livegrain.session.votes import TEXTURE, Term, VoteRule
from livegrain.training.augment.views import Views
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import Fold, folds, has_both_classes
from livegrain.training.evaluation.metrics import equal_error
from livegrain.training.extract.features import ClipFeatures, Windows
from livegrain.training.learners.head import SERVED, Head, clip_weights, fit_head, gather
from livegrain.training.recipe import Recipe

_INNER_FOLDS = 5
_GLANCE_MISSES = 0.01
# The rest are in log-odds. Texture scores shift from camera to camera by more than they differ
# between the classes, so they settle close calls and never overrule a clear context score.
_TEXTURE_LIMITS = (0.2, 0.5)
# `spoof` is an accusation: it takes odds of 20 to 1. Between that and `live` is `pending`.
_SPOOF_MARGIN = 3.0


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
    head, unseen = _heads(examples, fitted, trials)
    dev = [features for features in dev if features.clip in unseen]
    if not has_both_classes([features.clip for features in dev]):
        raise InputError("too few sites or subjects have both classes to test the context head on")

    scores = [blind.score(examples[clip][SERVED]) for clip, blind in unseen.items()]
    live, weights = _labels_and_weights(list(unseen), scores)
    context = np.concatenate(scores)
    gain, shift = _logistic([context, np.ones_like(context)], 0, live, weights, (1, 12), (-12, 12))
    rule = VoteRule(
        -shift,
        (Term("context", gain), Term("glance", gain)),
        spoof_margin=_SPOOF_MARGIN,
        high_margin=1.0,
    )
    rule = _with_texture(rule, texture, dev, unseen)

    used = {features.digest for features in extracted if features.clip in examples}
    facts = texture.info.provenance | {
        "clip_hashes": sorted(used | set(texture.info.provenance["clip_hashes"])),
        "context": {
            "backbone": REPO,
            "backbone_sha256": SHA256,
            "clips": len(fitted),
            "examples": sum(len(some) for clip in fitted for some in examples[clip].values()),
            "held_out_clips": len(unseen),
            "held_out_eer": equal_error(live=context[live], attack=context[~live])[1],
        },
    }
    info = replace(texture.info, capture=recipe.capture, rule=rule, provenance=facts)
    glance, glances = _heads(examples, fitted, trials, PART_VALUES)
    floor = _glance_floor(examples, glances, unseen, rule)
    own = {"context.weight": head.weight, "context.bias": head.bias}
    own |= {"glance.weight": glance.weight, "glance.bias": glance.bias, "glance.floor": floor}
    arrays = {k: np.array(value, np.float32, ndmin=1) for k, value in own.items()}
    return Bundle(info, {**texture.arrays, **arrays})


def _heads(
    examples: Mapping[Clip, Views],
    fitted: Sequence[Clip],
    trials: Sequence[Fold],
    values: int | None = None,
) -> tuple[Head, dict[Clip, Head]]:
    """The head for `fitted`, and for each tested clip one that has not seen it."""

    def fit(clips: Sequence[Clip]) -> Head:
        return fit_head({clip: examples[clip] for clip in clips}, values)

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
    rule: VoteRule,
) -> float:
    """A glance that nearly no unseen attack reaches, of those that the whole head rejects."""
    scores: list[float] = []
    for clip in (clip for clip in unseen if not clip.is_live):
        served = examples[clip][SERVED]
        rejected = rule.terms[0].weight * unseen[clip].score(served) < rule.threshold
        scores += glances[clip].score(served[rejected]).tolist()
    return float(np.quantile(scores, 1 - _GLANCE_MISSES)) if scores else math.inf


def _with_texture(
    rule: VoteRule, texture: Bundle, dev: Sequence[ClipFeatures], unseen: Mapping[Clip, Head]
) -> VoteRule:
    """Texture has its full say at one deviation from its own threshold."""
    score = texture_scorer(texture.info.classifier, texture.part("texture"))
    batches = Windows(dev, texture.info.capture.features).batches()
    centre = texture.info.rule.threshold
    leads = np.concatenate(list(map(score, batches))) - centre
    deviation = max(float(leads.std()), 1e-6)
    contexts = [
        unseen[features.clip].score(
            np.array([last.embeddings["context"] for _, last in features.pairs])
        )
        for features in dev
    ]
    live, weights = _labels_and_weights([features.clip for features in dev], contexts)
    odds = rule.terms[0].weight * np.concatenate(contexts) - rule.threshold
    (limit,) = _logistic([np.clip(leads / deviation, -1, 1)], odds, live, weights, _TEXTURE_LIMITS)
    return replace(rule, terms=(*rule.terms, Term(TEXTURE, limit / deviation, centre, limit)))


def _labels_and_weights(
    clips: Sequence[Clip], scores: Sequence[NDArray[Any]]
) -> tuple[NDArray[Any], NDArray[Any]]:
    counts = list(map(len, scores))
    return np.repeat([clip.is_live for clip in clips], counts), clip_weights(clips, counts)


def _logistic(
    columns: Sequence[NDArray[Any]],
    offset: NDArray[Any] | float,
    live: NDArray[Any],
    weights: NDArray[Any],
    *bounds: tuple[float, float],
) -> list[float]:
    """The columns' coefficients, within bounds that also hold when the classes separate."""
    table, signs = np.column_stack(columns).astype(np.float64), np.where(live, 1, -1)

    def loss(coefficients: NDArray[Any]) -> float:
        return float(weights @ np.logaddexp(0, -signs * (table @ coefficients + offset)))

    found = minimize(loss, np.mean(bounds, axis=1), bounds=bounds).x
    return [round(float(value), 4) for value in found]
