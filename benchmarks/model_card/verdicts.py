"""The tables of clip verdicts. Unlike `evaluate`, they count no decision as a rejection."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.model_card.conditions import AS_FILMED, CLOSE
from benchmarks.model_card.folds import Models
from benchmarks.model_card.markdown import rate, table
from livegrain.models.model import load_model
from livegrain.training.datasets.clips import Clip
from livegrain.training.evaluation.intervals import Sample, estimates
from livegrain.training.evaluation.metrics import equal_error, percent
from livegrain.training.evaluation.presentations import Presentation, judge
from livegrain.training.extract.extraction import Extraction
from livegrain.training.extract.features import ClipFeatures

BEZEL_FREE_SITES = ("s17", "s09", "s13")
PEER_THRESHOLD = 0.5
_NO_SCORE = -1e9


class Outcome(NamedTuple):
    clip: Clip
    margin: float  # NaN with no decision
    accused: bool
    authenticated: bool | None  # at any moment; None for a model that has no sessions

    @property
    def accepted(self) -> bool:
        return self.margin >= 0


def presentations(
    extracted: Sequence[ClipFeatures], models: Models, options: Extraction
) -> list[Presentation]:
    found = []
    for bundle in dict.fromkeys(models.values()):
        own = [features for features in extracted if models[features.clip.site] is bundle]
        model = load_model(bundle, options.backbone_dir)
        found += judge(own, model)
    return found


def outcomes(shown: Sequence[Presentation]) -> list[Outcome]:
    return [
        Outcome(
            p.clip,
            p.margin,
            p.reason == "presentation_attack",
            any(span.authenticated for span in p.timeline),
        )
        for p in shown
    ]


def peer_outcomes(scores: Path, clips: Sequence[Clip], corpus: Path) -> list[Outcome]:
    with scores.open(newline="") as file:
        margins = {
            (corpus / row["path"]).resolve(): float(row["score"] or "nan") - PEER_THRESHOLD
            for row in csv.DictReader(file)
        }
    found = [(clip, margins[clip.path.resolve()]) for clip in clips]
    return [Outcome(clip, margin, margin < 0, None) for clip, margin in found]


def comparison(models: Mapping[str, Sequence[Outcome]]) -> str:
    """One column a model."""
    columns = [_figures(some) for some in models.values()]
    return table(["", *models], ([name, *(c[name] for c in columns)] for name in columns[0]))


Conditions = Mapping[str, Sequence[Outcome]]


def share(marks: Sequence[bool]) -> str:
    return f"{sum(marks)} of {len(marks)}" if marks else ""


def _errors(found: Sequence[Outcome]) -> dict[str, str]:
    live = [o for o in found if o.clip.is_live]
    attacks = [o for o in found if not o.clip.is_live]
    return {
        "attacks accepted": share([o.accepted for o in attacks]),
        "attacks with no score": share([bool(np.isnan(o.margin)) for o in attacks]),
        "live not judged `live`": share([not o.accepted for o in live]),
        "live with no score": share([bool(np.isnan(o.margin)) for o in live]),
        "live judged `spoof`": share([o.accused for o in live]),
    }


def errors(heading: str, groups: Conditions) -> str:
    """One row a group. Columns that are empty throughout are left out."""
    rows = {name: _errors(some) for name, some in groups.items()}
    names = [name for name in _errors([]) if any(row[name] for row in rows.values())]
    return table([heading, *names], ([g, *(row[n] for n in names)] for g, row in rows.items()))


def ablation(variants: Mapping[str, Conditions]) -> str:
    def row(name, found):
        filmed, close = _errors(found[AS_FILMED]), _errors(found[CLOSE])
        pooled = _errors([outcome for some in found.values() for outcome in some])
        attacks, live = "attacks accepted", "live not judged `live`"
        accused = pooled["live judged `spoof`"]
        return (
            name,
            filmed[attacks],
            close[attacks],
            pooled[attacks],
            filmed[live],
            pooled[live],
            accused,
        )

    header = ["", "attacks accepted: as filmed", "with no bezel", "in all conditions"]
    header += ["live not judged `live`: as filmed", "in all conditions", "live judged `spoof`"]
    return table(header, (row(name, found) for name, found in variants.items()))


def mistakes(found: Sequence[Outcome], corpus: Path) -> str:
    def row(o):
        verdict = "live" if o.accepted else "spoof" if o.accused else "inconclusive"
        margin = "no window" if np.isnan(o.margin) else f"{o.margin:+.1f}"
        return [o.clip.path.resolve().relative_to(corpus.resolve()), verdict, margin]

    wrong = (o for o in found if o.accepted != o.clip.is_live)
    return table(["clip", "verdict", "log-odds of live"], sorted(map(row, wrong)))


def _figures(found: Sequence[Outcome]) -> dict[str, str]:
    live = [o for o in found if o.clip.is_live]
    attacks = [o for o in found if not o.clip.is_live]
    sites = sorted({o.clip.site for o in found})

    def sample(some):
        margins = np.nan_to_num([o.margin for o in some], nan=_NO_SCORE)
        groups = np.array([sites.index(o.clip.site) for o in some])
        return Sample(margins, groups, len(some), len(some))

    def count(marks, estimate=None):
        if None in marks:
            return ""
        return share(marks) + (f" ({rate(estimate, ', ')})" if estimate else "")

    samples = {"live": sample(live), "attack": sample(attacks)}
    rates = estimates(samples)
    return {
        "HTER": rate(rates["hter"]),
        "EER": percent(equal_error(**{k: s.margins for k, s in samples.items()})[1]),
        "attacks accepted": count([o.accepted for o in attacks], rates["apcer_pooled"]),
        "live not judged `live`": count([not o.accepted for o in live], rates["bpcer"]),
        "live judged `spoof`": count([o.accused for o in live]),
        "attacks `authenticated` at any moment": count([o.authenticated for o in attacks]),
        "attacks judged `spoof`": count([o.accused for o in attacks]),
        "attacks with no score": count([bool(np.isnan(o.margin)) for o in attacks]),
        **{
            f"bezel-free attacks accepted, {site}": count(
                [o.accepted for o in attacks if o.clip.site == site]
            )
            for site in BEZEL_FREE_SITES
        },
    }
