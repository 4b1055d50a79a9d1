"""Error rates of ISO/IEC 30107-3, as plain functions over arrays.

A higher score means live, and a score at the threshold is accepted. NaN is a presentation with no
decision: it is in neither APCER nor BPCER, and has rates of its own. A rate with nothing to count
is NaN. Arguments are keywords, because live and attack scores are easy to swap.
"""

import math
from collections.abc import Mapping

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from livegrain.training.datasets.clips import LIVE

Scores = NDArray[np.float64]


class Tally(msgspec.Struct, frozen=True):
    """What became of the presentations with one label."""

    accepted: int = 0
    rejected: int = 0
    undecided: int = 0

    @property
    def decided(self) -> int:
        return self.accepted + self.rejected

    @property
    def total(self) -> int:
        return self.decided + self.undecided

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.accepted + other.accepted,
            self.rejected + other.rejected,
            self.undecided + other.undecided,
        )


class Rates(msgspec.Struct, frozen=True):
    """Fractions at one threshold."""

    apcer: float  # of the worst kind
    worst_kind: str | None
    apcer_by_kind: dict[str, float]
    apcer_pooled: float
    bpcer: float
    acer: float  # the mean of BPCER and the worst APCER
    hter: float  # the mean of BPCER and the pooled APCER
    balanced_accuracy: float
    no_decision_live: float
    no_decision_attack: float
    counts: dict[str, Tally]


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def percent(fraction: float, decimals: int = 1) -> str:
    return "n/a" if math.isnan(fraction) else f"{fraction:.{decimals}%}"


def pooled(scores: Mapping[str, Scores]) -> dict[str, Scores]:
    """The `live` and `attack` arguments of the functions below."""
    attacks = [values for label, values in scores.items() if label != LIVE]
    return {"live": scores.get(LIVE, np.empty(0)), "attack": np.concatenate([[], *attacks])}


def tally(scores: Scores, threshold: float) -> Tally:
    accepted, rejected = int((scores >= threshold).sum()), int((scores < threshold).sum())
    return Tally(accepted, rejected, scores.size - accepted - rejected)


def rates(scores: Mapping[str, Scores], threshold: float) -> Rates:
    """`scores` is by label: `live`, and each kind of attack."""
    return rates_of({label: tally(values, threshold) for label, values in scores.items()})


def rates_of(counts: Mapping[str, Tally]) -> Rates:
    live = counts.get(LIVE, Tally())
    kinds = {label: counts[label] for label in sorted(counts) if label != LIVE}
    attack = sum(kinds.values(), Tally())
    by_kind = {kind: share(count.accepted, count.decided) for kind, count in kinds.items()}
    worst = max((k for k in kinds if kinds[k].decided), key=by_kind.__getitem__, default=None)
    apcer = math.nan if worst is None else by_kind[worst]
    apcer_pooled = share(attack.accepted, attack.decided)
    bpcer = share(live.rejected, live.decided)
    return Rates(
        apcer=apcer,
        worst_kind=worst,
        apcer_by_kind=by_kind,
        apcer_pooled=apcer_pooled,
        bpcer=bpcer,
        acer=(apcer + bpcer) / 2,
        hter=(apcer_pooled + bpcer) / 2,
        balanced_accuracy=1 - (apcer_pooled + bpcer) / 2,
        no_decision_live=share(live.undecided, live.total),
        no_decision_attack=share(attack.undecided, attack.total),
        counts={LIVE: live, **kinds},
    )


def _ranked(scores: ArrayLike) -> Scores:
    values = np.asarray(scores, np.float64)
    return np.sort(values[~np.isnan(values)])


def error_curve(*, live: ArrayLike, attack: ArrayLike) -> tuple[Scores, Scores, Scores]:
    """Thresholds in rising order, with the pooled APCER and the BPCER at each.

    Each score is a threshold, and the last threshold rejects everything. Both classes need a score.
    """
    lives, attacks = _ranked(live), _ranked(attack)
    steps = np.unique(np.concatenate([lives, attacks]))
    thresholds = np.append(steps, np.nextafter(steps[-1], np.inf))
    apcer = (attacks.size - np.searchsorted(attacks, thresholds)) / attacks.size
    return thresholds, apcer, np.searchsorted(lives, thresholds) / lives.size


def equal_error(*, live: ArrayLike, attack: ArrayLike) -> tuple[float, float]:
    """The threshold where pooled APCER and BPCER are nearest, and their mean there: the EER.

    The threshold is the lowest accepted score, as published figures have it. Where classes do not
    overlap it is midway between them, since the lowest live score would leave no margin.
    """
    if np.isnan(live).all() or np.isnan(attack).all():
        return math.nan, math.nan
    thresholds, apcer, bpcer = error_curve(live=live, attack=attack)
    gap = np.abs(apcer - bpcer)
    nearest = np.flatnonzero(gap <= gap.min() + 1e-15)
    best = nearest[np.argmin(apcer[nearest] + bpcer[nearest])]
    eer = float(apcer[best] + bpcer[best]) / 2
    return (float(thresholds[best]) if eer else midway(*thresholds[best - 1 : best + 1])), eer


def midway(rejected: float, accepted: float) -> float:
    """A threshold between two scores. Between adjacent floats, the plain mean may be the lower."""
    return max(float(rejected / 2 + accepted / 2), math.nextafter(rejected, math.inf))


def auc(*, live: ArrayLike, attack: ArrayLike) -> float:
    """The chance that a live score is above an attack's. A tie counts half."""
    lives, attacks = _ranked(live), _ranked(attack)
    below = np.searchsorted(attacks, lives, "left") + np.searchsorted(attacks, lives, "right")
    return share(float(below.sum()) / 2, lives.size * attacks.size)
