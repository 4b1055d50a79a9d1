"""One self-contained HTML page."""

import math
import os
import statistics
from collections import Counter

import jinja2
import numpy as np

from livegrain.training.data import counted, describe
from livegrain.training.evaluation.metrics import percent
from livegrain.training.evaluation.presentations import Presentation
from livegrain.training.evaluation.protocols import Evaluation
from livegrain.training.evaluation.report.plots import charts
from livegrain.training.evaluation.summary import Summary, margins

WORST_CLIPS = 10
_MOST_BARS = 30
_UNDECIDED_CLIPS = 20


def render(evaluation: Evaluation, summary: Summary) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown = evaluation.presentations
    decided = sorted((p for p in shown if p.decided), key=lambda p: p.margin)
    undecided = [p for p in shown if not p.decided]
    scale = float(np.quantile([abs(p.margin) for p in decided] or [0], 0.9)) or 1.0
    top = os.path.commonpath([p.clip.path.absolute().parent for p in shown])
    environment.filters.update(
        percent=percent,
        counted=counted,
        number=_number,
        duration=_duration,
        name=lambda p: os.path.relpath(p.clip.path, top),
        bars=lambda p: _bars(p, scale),
    )
    environment.tests["nan"] = math.isnan
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        summary=summary,
        described=describe([p.clip for p in shown]),
        charts=charts(margins(shown, "video"), margins(shown, "window")),
        worst_live=[p for p in decided if p.clip.is_live][:WORST_CLIPS],
        worst_attacks=[p for p in reversed(decided) if not p.clip.is_live][:WORST_CLIPS],
        undecided=undecided[:_UNDECIDED_CLIPS],
        reasons=Counter("unreadable" if p.unreadable else p.reason for p in undecided),
        over_folds=_over_folds(summary),
    )


def _number(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:,.{0 if value >= 10 or not value else 1}f}"


def _duration(seconds: float) -> str:
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} seconds"


def _bars(presentation: Presentation, scale: float) -> list[float]:
    """The windows' margins in time order, from -1 to 1."""
    values = np.array([window.score for window in presentation.windows]) - presentation.threshold
    parts = np.array_split(values, min(len(values), _MOST_BARS))
    return [float(np.clip(np.median(part) / scale, -1, 1)) for part in parts]


def _over_folds(summary: Summary) -> dict[str, list[float]]:
    """The two rows that papers give for a protocol with folds."""
    rows = [
        (p.video.bpcer, p.video.apcer, p.video.acer, p.video.hter, p.window.bpcer, p.window.apcer)
        for p in summary.by.get("fold", {}).values()
    ]
    columns = [[v for v in column if not math.isnan(v)] for column in zip(*rows, strict=True)]
    return {
        name: [measure(values) if len(values) > 1 else math.nan for values in columns]
        for name, measure in (("Mean", statistics.mean), ("Standard deviation", statistics.stdev))
    }
