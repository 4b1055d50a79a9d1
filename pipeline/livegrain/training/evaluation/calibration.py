"""Choosing a bundle's threshold on the user's own clips."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.special import betaincinv

from livegrain.errors import InputError
from livegrain.models.bundle import Bundle
from livegrain.training.data import counted
from livegrain.training.datasets.clips import LIVE, Clip
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.metrics import Rates, Scores, percent
from livegrain.training.evaluation.presentations import Unit
from livegrain.training.evaluation.protocols import evaluate_bundle
from livegrain.training.evaluation.summary import divided
from livegrain.training.extract.extraction import Extraction

CONFIDENCE = 0.95


class Target(msgspec.Struct, frozen=True):
    """An APCER holds for each kind of attack. The EER takes no rate."""

    name: Literal["bpcer", "apcer", "eer"]
    rate: float | None = None
    unit: Unit = "video"


class Calibration(msgspec.Struct, frozen=True):
    bundle: Bundle
    before: Rates
    after: Rates  # on the clips that chose the threshold, so it flatters
    enough_clips: bool | None  # to show that the target is met; the EER is no target
    unreadable_clips: int
    warnings: list[str]


def calibration_clips(clips: Sequence[Clip]) -> list[Clip]:
    """The dev split if there is one, and never the test split."""
    chosen = [clip for clip in clips if clip.split == "dev"]
    chosen = chosen or [clip for clip in clips if clip.split != "test"]
    if not chosen:
        raise InputError("every clip is in the test split, where a threshold must not be chosen")
    return chosen


def clips_needed(rate: float) -> int:
    """The fewest clips that, with no error among them, show the true rate to be under `rate`."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-rate))


def choose_threshold(scores: Mapping[str, Scores], target: Target) -> float:
    """The threshold that meets the target and is best for the other class.

    It lies midway between the scores on either side. `scores` is by label, with no NaN.
    """
    classes = metrics.pooled(scores)
    everything = np.concatenate(list(classes.values()))
    if target.rate is None:
        return metrics.equal_error(**classes)[0]

    def allowed(values: Scores) -> int:
        return min(math.floor(round((target.rate or 0) * len(values), 9)), len(values) - 1)

    if target.name == "bpcer":
        accepted = float(np.sort(scores[LIVE])[allowed(scores[LIVE])])
        below = everything[everything < accepted]
        return metrics.midway(below.max(), accepted) if below.size else accepted
    kinds = [values for label, values in scores.items() if label != LIVE]
    rejected = max(float(np.sort(values)[-1 - allowed(values)]) for values in kinds)
    above = everything[everything > rejected]
    return metrics.midway(rejected, above.min() if above.size else rejected)


def with_threshold(bundle: Bundle, threshold: float, **provenance: object) -> Bundle:
    info = bundle.info
    rule = replace(info.rule, threshold=threshold)
    return Bundle(replace(info, rule=rule, provenance=info.provenance | provenance), bundle.arrays)


def calibrate(
    clips: Sequence[Clip], bundle: Bundle, target: Target, options: Extraction
) -> Calibration:
    _require_classes({clip.label for clip in clips}, target, "the data has no")
    found = evaluate_bundle(clips, bundle, options)
    old = bundle.info.rule.threshold
    every = {
        label: np.concatenate([shown.scores(target.unit) for shown in some])
        for label, some in divided(found.presentations, lambda shown: shown.clip.label).items()
    }
    scores = {label: s[~np.isnan(s)] for label, s in every.items() if not np.isnan(s).all()}
    _require_classes(set(scores), target, "the model could judge no")
    threshold = choose_threshold(scores, target)
    after = metrics.rates(every, threshold)

    decided = [shown for shown in found.presentations if shown.windows]
    doubts = _doubts([shown.clip for shown in decided], after, target)
    earlier = bundle.info.provenance.get("calibration_hashes", ())
    facts = {"from": bundle.version, "clips": len(decided), **msgspec.structs.asdict(target)}
    hashes = sorted({*earlier, *(shown.digest for shown in decided)})
    return Calibration(
        bundle=with_threshold(bundle, threshold, calibration=facts, calibration_hashes=hashes),
        before=metrics.rates(every, old),
        after=after,
        enough_clips=None if target.rate is None else not doubts,
        unreadable_clips=sum(shown.unreadable for shown in found.presentations),
        warnings=found.warnings + doubts + _side_effects(after, target, threshold < old),
    )


def _require_classes(labels: set[str], target: Target, lack: str) -> None:
    if target.name != "apcer" and LIVE not in labels:
        raise InputError(f"{lack} live clip, which a target {target.name.upper()} needs")
    if target.name != "bpcer" and not labels - {LIVE}:
        raise InputError(f"{lack} attack clip, which a target {target.name.upper()} needs")


def _doubts(decided: Sequence[Clip], after: Rates, target: Target) -> list[str]:
    if target.rate is None:
        return []
    found = []
    needed = clips_needed(target.rate)
    seen = {LIVE: after.bpcer} if target.name == "bpcer" else after.apcer_by_kind
    for label, rate in seen.items():
        count = sum(clip.label == label for clip in decided)
        if count < needed:
            errors = rate * count if count else 0
            limit = betaincinv(errors + 1, count - errors, CONFIDENCE) if count else 1.0
            found.append(
                f"Too few clips to tell: with {counted(count, label + ' clip')}, the true "
                f"{target.name.upper()} could be as high as {percent(limit)}. A target of "
                f"{100 * target.rate:g}% needs at least {needed:,}, from many people."
            )
    return found


def _side_effects(after: Rates, target: Target, lowered: bool) -> list[str]:
    """A target for one class can make the model useless for the other."""
    if target.name == "bpcer" and math.isnan(after.apcer) and lowered:
        return ["The threshold fell, and with no attack clips its cost in APCER is unknown."]
    if target.name == "apcer" and math.isnan(after.bpcer) and not lowered:
        return ["The threshold rose, and with no live clips its cost in BPCER is unknown."]
    if target.name == "bpcer" and after.apcer > 0.5:
        return [f"This threshold accepts {percent(after.apcer)} of {after.worst_kind} attacks."]
    if target.name == "apcer" and after.bpcer > 0.5:
        return [f"This threshold rejects {percent(after.bpcer)} of live presentations."]
    return []
