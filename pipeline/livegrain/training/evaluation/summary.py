"""Every figure of a report, from the presentations."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from livegrain.training.datasets.splits import GroupBy, groups, strictest_grouping
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.continuous import Continuous, continuous
from livegrain.training.evaluation.intervals import Estimate, Sample, estimates
from livegrain.training.evaluation.metrics import Rates, Scores
from livegrain.training.evaluation.presentations import Presentation, Unit, without_overlap

BREAKDOWNS = ("fold", "dataset", "site", "device", "lighting")
_FEWEST_GROUPS = 5  # with each class, for a bootstrap over them to mean much


class Figures(msgspec.Struct, frozen=True):
    rates: Rates
    estimates: dict[str, Estimate]  # with 95% intervals; see `intervals.estimates`


class Part(msgspec.Struct, frozen=True):
    """The clips of one site, say."""

    video: Rates
    window: Rates


class Summary(msgspec.Struct, frozen=True):
    video: Figures
    window: Figures
    continuous: Continuous
    by: dict[str, dict[str, Part]]  # by field, then value; only fields that divide the clips
    resampled_by: GroupBy
    resampled_groups: int
    overlap: bool


def margins(presentations: Sequence[Presentation], unit: Unit) -> dict[str, Scores]:
    """By label, so that 0 is the threshold whatever the fold."""
    return {
        label: np.concatenate([p.scores(unit) - p.threshold for p in some])
        for label, some in divided(presentations, lambda p: p.clip.label).items()
    }


def summarise(presentations: Sequence[Presentation], overlap: bool = True) -> Summary:
    """Without `overlap`, only the figures for continuous use see overlapping windows."""
    sessions = continuous(presentations)
    if not overlap:
        presentations = [without_overlap(presentation) for presentation in presentations]
    clips = [presentation.clip for presentation in presentations]
    by = strictest_grouping(clips, _FEWEST_GROUPS)
    found = groups(clips, by)
    number = {clip.path: at for at, group in enumerate(found) for clip in group}

    def figures(unit: Unit) -> Figures:
        samples = {}
        for label, some in divided(presentations, lambda p: p.clip.label).items():
            values = [p.scores(unit) - p.threshold for p in some]
            samples[label] = Sample(
                margins=np.concatenate(values),
                groups=np.repeat([number[p.clip.path] for p in some], list(map(len, values))),
                # A protocol may test one clip in several folds. It is still one trial.
                clips=len({p.clip.path for p in some}),
                decided_clips=len({p.clip.path for p in some if _decided(p, unit)}),
            )
        return Figures(_rates(presentations, unit), estimates(samples))

    return Summary(
        video=figures("video"),
        window=figures("window"),
        continuous=sessions,
        by={field: parts for field in BREAKDOWNS if len(parts := _parts(presentations, field)) > 1},
        resampled_by=by,
        resampled_groups=len(found),
        overlap=overlap,
    )


def _decided(presentation: Presentation, unit: Unit) -> bool:
    return presentation.decided if unit == "video" else bool(presentation.windows)


def _rates(presentations: Sequence[Presentation], unit: Unit) -> Rates:
    return metrics.rates(margins(presentations, unit), 0.0)


def divided(
    presentations: Sequence[Presentation], key: Callable[[Presentation], str]
) -> dict[str, list[Presentation]]:
    found = defaultdict(list)
    for presentation in presentations:
        found[key(presentation)].append(presentation)
    return found


def _parts(presentations: Sequence[Presentation], field: str) -> dict[str, Part]:
    def value(p: Presentation) -> str:
        return getattr(p if field == "fold" else p.clip, field) or "unknown"

    found = divided(presentations, value)
    names = found if field == "fold" else sorted(found)
    return {n: Part(_rates(found[n], "video"), _rates(found[n], "window")) for n in names}
