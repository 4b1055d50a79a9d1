"""The report's charts, each as the address of an SVG image that the page holds."""

import base64
import io
import warnings
from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.special import ndtri

from livegrain.training.datasets.clips import LIVE
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.metrics import Scores

Margins = Mapping[str, Scores]
_INK, _GRID, _LIVE, _ATTACK = "#1c2430", "#e3e7ec", "#1769aa", "#c2570c"
_UNITS = {"per video": _INK, "per window": "#8a6fd1"}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "livegrain",  # so that equal scores give equal bytes
    "text.parse_math": False,  # labels are the user's text
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa4b1",
    "grid.color": _GRID,
    "legend.edgecolor": "none",
    "legend.framealpha": 1,
}
_MOST_POINTS = 400
_MOST_LABELS = 16
_DET_TICKS = np.array([0.1, 1, 5, 20, 50, 80, 95]) / 100


def charts(video: Margins, window: Margins) -> dict[str, str]:
    """`scores` where anything was decided; `det` and `roc` where both classes were."""
    found = {}
    classes = metrics.pooled(video).values()
    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        if not all(np.isnan(values).all() for values in classes):
            found["scores"] = _scores(video, window)
        if not any(np.isnan(values).all() for values in classes):
            units = dict(zip(_UNITS, (video, window), strict=True))
            found |= {"det": _curves(units, det=True), "roc": _curves(units, det=False)}
    return found


def _thinned(count: int) -> NDArray[np.intp]:
    """Positions in a sorted array, closest together at its ends, where the rare errors are."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    spread = (1 - np.cos(np.linspace(0, np.pi, _MOST_POINTS))) / 2
    return np.asarray(np.unique(np.rint(spread * (count - 1))), np.intp)


def _curves(units: Mapping[str, Margins], det: bool) -> str:
    def place(apcer: Scores | float, bpcer: Scores | float) -> tuple[Scores, Scores]:
        if not det:
            return np.asarray(apcer), 1 - np.asarray(bpcer)
        # The normal scale has no zero, so a rate of zero is drawn on the axis.
        x, y = (ndtri(np.clip(rate, _DET_TICKS[0], _DET_TICKS[-1])) for rate in (apcer, bpcer))
        return x, y

    figure = Figure(figsize=(4.8, 4.3))
    figure.subplots_adjust(left=0.16, right=0.96, bottom=0.13, top=0.97)
    axes = figure.subplots()
    for unit, margins in reversed(list(units.items())):
        _, apcer, bpcer = metrics.error_curve(**metrics.pooled(margins))
        kept = _thinned(len(apcer))
        style = {"color": _UNITS[unit], "clip_on": False, "zorder": 3}
        axes.plot(*place(apcer[kept], bpcer[kept]), label=unit, **style)  # type: ignore[arg-type]
        at = metrics.rates(margins, 0.0)
        axes.plot(*place(at.apcer_pooled, at.bpcer), "o", mec="white", ms=9, **style)  # type: ignore[arg-type]
    ticks = _DET_TICKS if det else np.linspace(0, 1, 6)
    positions = ndtri(ticks) if det else ticks
    names = [f"{100 * tick:.3g}%" for tick in ticks]
    if det:
        names[0] = f"\N{LESS-THAN OR EQUAL TO}{names[0]}"
    ends = positions[0], positions[-1]
    axes.plot(ends, ends, ":", color="#9aa4b1", lw=1)
    axes.set_xticks(positions, names)
    axes.set_yticks(positions, names)
    axes.set(xlim=ends, ylim=ends, xlabel="Attacks accepted (APCER)")
    axes.set_ylabel("Live rejected (BPCER)" if det else "Live accepted")
    axes.grid()
    axes.legend(loc="upper right" if det else "lower right", reverse=True)
    return _address(figure)


def _scores(video: Margins, window: Margins) -> str:
    labels = sorted(video, key=lambda label: (label != LIVE, -len(video[label]), label))
    labels = labels[:_MOST_LABELS]
    figure = Figure(figsize=(10, 0.8 + 0.7 * len(labels)), layout="constrained")
    axes = figure.subplots()
    for row, label in enumerate(labels):
        _strip(axes, row, video[label], window[label], _LIVE if label == LIVE else _ATTACK)
    axes.axvline(0, color=_INK, lw=1)
    names = ["".join(filter(str.isprintable, label))[:24] for label in labels]
    axes.set_yticks(range(len(labels)), names)
    axes.set(ylim=(len(labels) - 0.5, -0.6), xlabel="Score less threshold (0 and above: accepted)")
    axes.grid(axis="x")
    axes.set_axisbelow(True)
    return _address(figure)


def _strip(axes: Axes, row: int, videos: Scores, windows: Scores, colour: str) -> None:
    """A histogram of the windows, over a dot for each video."""
    videos, windows = np.sort(videos[~np.isnan(videos)]), windows[~np.isnan(windows)]
    if not videos.size:
        return
    if np.ptp(windows):
        counts, edges = np.histogram(windows, bins=int(np.clip(windows.size**0.5 * 1.5, 5, 60)))
        heights = row - 0.5 * counts / counts.max()
        axes.stairs(heights, edges, baseline=row, fill=True, color=colour, alpha=0.25, lw=0)
    videos = videos[_thinned(len(videos))]
    offsets = np.random.default_rng(0).uniform(0.08, 0.32, len(videos))
    axes.plot(videos, row + offsets, "o", color=colour, ms=4, alpha=0.75, mew=0)


def _address(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return "data:image/svg+xml;base64," + base64.b64encode(text.getvalue().encode()).decode()
