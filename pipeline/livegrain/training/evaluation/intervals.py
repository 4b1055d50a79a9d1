"""95% confidence intervals that respect how alike one site's or one person's clips are.

Each is the wider of two. A bootstrap over whole groups sees their differences, but collapses to a
point when nothing went wrong. A binomial interval over clips does not collapse, but takes the
clips as independent. Windows never count as trials of their own.
"""

import math
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, gammaincinv, ndtr, stdtrit

from livegrain.training.datasets.clips import LIVE
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.metrics import Scores

TAIL = 0.025
RESAMPLES = 1000
_RANK_BINS = 256  # for EER and AUC, so that the bootstrap's cost does not grow with the scores


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float


class Sample(NamedTuple):
    """The presentations with one label."""

    margins: Scores  # score less threshold; NaN for no decision
    groups: NDArray[np.intp]  # numbered from 0, across all labels
    clips: int
    decided_clips: int


def binomial(rate: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval."""
    if not trials or math.isnan(rate):
        return Estimate(rate, math.nan, math.nan)
    hits, misses = rate * trials, (1 - rate) * trials
    low = betaincinv(hits, misses + 1, TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1.0
    return Estimate(rate, float(low), float(high))


def poisson(events: int, exposure: float) -> Estimate:
    """Events per unit of exposure, with Garwood's interval."""
    low = float(gammaincinv(events, TAIL)) if events else 0.0
    high = float(gammaincinv(events + 1, 1 - TAIL))
    return Estimate(*(metrics.share(count, exposure) for count in (events, low, high)))


def estimates(samples: Mapping[str, Sample], seed: int = 0) -> dict[str, Estimate]:
    """By the names of `metrics.Rates`, with `eer`, `auc`, and `apcer:KIND` for each kind."""
    margins = {label: sample.margins for label, sample in samples.items()}
    rates, classes = metrics.rates(margins, 0.0), metrics.pooled(margins)
    nothing = Sample(np.empty(0), np.empty(0, np.intp), 0, 0)
    live = samples.get(LIVE, nothing)
    kinds = {label: samples[label] for label in rates.apcer_by_kind}
    attack = Sample(
        classes["attack"],
        np.concatenate([nothing.groups, *(s.groups for k, s in samples.items() if k != LIVE)]),
        sum(sample.clips for sample in kinds.values()),
        sum(sample.decided_clips for sample in kinds.values()),
    )
    fewest = min(live.decided_clips, attack.decided_clips)
    by_kind = {k: binomial(rates.apcer_by_kind[k], s.decided_clips) for k, s in kinds.items()}
    found = {
        "bpcer": binomial(rates.bpcer, live.decided_clips),
        "apcer": _worst([e for e in by_kind.values() if not math.isnan(e.value)]),
        **{f"apcer:{kind}": estimate for kind, estimate in by_kind.items()},
        "apcer_pooled": binomial(rates.apcer_pooled, attack.decided_clips),
        "no_decision_live": binomial(rates.no_decision_live, live.clips),
        "no_decision_attack": binomial(rates.no_decision_attack, attack.clips),
        "eer": _mean(
            binomial(eer := metrics.equal_error(**classes)[1], live.decided_clips),
            binomial(eer, attack.decided_clips),
        ),
        # Its variance is at most a binomial's over the smaller class (Birnbaum and Klose).
        "auc": binomial(metrics.auc(**classes), fewest),
    }
    found["acer"] = _mean(found["bpcer"], found["apcer"])
    found["hter"] = _mean(found["bpcer"], found["apcer_pooled"])
    tail = _expanded_tail(len(np.union1d(live.groups, attack.groups)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a resample may lack a label
        for name, draws in _bootstrap(live, attack, kinds, seed).items():
            low, high = np.nanquantile(draws, [tail, 1 - tail]).clip(0, 1).tolist()
            seen = found[name]
            found[name] = Estimate(seen.value, min(seen.low, low), max(seen.high, high))
    hter = found["hter"]
    return found | {"balanced_accuracy": Estimate(1 - hter.value, 1 - hter.high, 1 - hter.low)}


def _expanded_tail(groups: int) -> float:
    """Plain percentiles are too narrow with few groups; this is Hesterberg's correction."""
    freedom = max(groups - 1, 1)
    return float(ndtr(math.sqrt(1 + 1 / freedom) * stdtrit(freedom, TAIL)))


def _worst(kinds: list[Estimate]) -> Estimate:
    """A kind with few clips could be the worst one, whatever was seen of it."""
    rows = map(msgspec.structs.astuple, kinds or [Estimate(math.nan, math.nan, math.nan)])
    return Estimate(*map(max, zip(*rows, strict=True)))


def _mean(one: Estimate, other: Estimate) -> Estimate:
    """Of two independent rates: the distances to their limits add in quadrature."""
    value = (one.value + other.value) / 2
    below = math.hypot(one.value - one.low, other.value - other.low) / 2
    above = math.hypot(one.high - one.value, other.high - other.value) / 2
    return Estimate(value, value - below, value + above)


def _bootstrap(
    live: Sample, attack: Sample, kinds: Mapping[str, Sample], seed: int
) -> dict[str, Scores]:
    count = 1 + int(np.concatenate([live.groups, attack.groups]).max(initial=0))
    rng = np.random.default_rng(seed)
    weights = np.empty((RESAMPLES, count), np.float32)
    for row in weights:
        row[:] = np.bincount(rng.integers(count, size=count), minlength=count)

    def share(sample: Sample, part: NDArray[np.bool_], decided_only: bool = True) -> Scores:
        whole = ~np.isnan(sample.margins) if decided_only else np.ones_like(part)
        sums = [np.bincount(sample.groups, x, count).astype(np.float32) for x in (part, whole)]
        return np.asarray((weights @ sums[0]) / (weights @ sums[1]), np.float64)

    by_kind = {f"apcer:{kind}": share(s, s.margins >= 0) for kind, s in kinds.items()}
    draws = {
        **by_kind,
        "apcer": np.nanmax([np.full(RESAMPLES, np.nan), *by_kind.values()], axis=0),
        "apcer_pooled": share(attack, attack.margins >= 0),
        "bpcer": share(live, live.margins < 0),
        "no_decision_live": share(live, np.isnan(live.margins), False),
        "no_decision_attack": share(attack, np.isnan(attack.margins), False),
    }
    draws["acer"] = (draws["bpcer"] + draws["apcer"]) / 2
    draws["hter"] = (draws["bpcer"] + draws["apcer_pooled"]) / 2
    if live.decided_clips and attack.decided_clips:
        draws["eer"], draws["auc"] = _ranking(live, attack, weights)
    return draws


def _ranking(live: Sample, attack: Sample, weights: NDArray[np.float32]) -> tuple[Scores, Scores]:
    """Each resample's EER and AUC."""
    levels = np.linspace(0, 1, _RANK_BINS // 2)
    edges = np.unique([np.nanquantile(s.margins, levels, method="nearest") for s in (live, attack)])

    def histograms(sample: Sample) -> Scores:
        decided = ~np.isnan(sample.margins)
        bins = np.searchsorted(edges, sample.margins[decided], "right")
        counts = np.zeros((weights.shape[1], len(edges) + 1), np.float32)
        np.add.at(counts, (sample.groups[decided], bins), 1)
        drawn = (weights @ counts).astype(np.float64)
        return np.asarray(drawn / drawn.sum(axis=1, keepdims=True))

    lives, attacks = histograms(live), histograms(attack)
    bpcer, apcer = lives.cumsum(axis=1), 1 - attacks.cumsum(axis=1)
    nearest = np.arange(RESAMPLES), np.abs(bpcer - apcer).argmin(axis=1)
    return (bpcer + apcer)[nearest] / 2, (lives * (1 - apcer - attacks / 2)).sum(axis=1)
