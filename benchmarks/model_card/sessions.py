"""Footage played frame by frame, since the breaks need the pixels."""

import statistics
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from benchmarks.model_card.folds import Models
from benchmarks.model_card.markdown import table
from livegrain.analysis.recordings import Analysis, analyze_frames
from livegrain.messages import State
from livegrain.models.model import Model
from livegrain.models.pictures import PictureScorers
from livegrain.training.datasets.clips import Clip
from livegrain.training.evaluation.continuous import HOUR_S, false_alarms, interruptions
from livegrain.training.evaluation.intervals import poisson
from livegrain.training.evaluation.presentations import Presentation
from livegrain.training.extract.extraction import Extraction
from livegrain.training.progress import bar
from livegrain.video import Frame, read_frames
from livegrain.video.codec import through_codec
from testbed import footage

_LIMIT_S = 3.0
_SPLICE_PART_S = 5.0


class _Timed:
    """Stands in front of a model's picture scorers, and counts their work."""

    def __init__(self, scorers: PictureScorers) -> None:
        self._scorers, self.bursts, self.spent_s = scorers, 0, 0.0

    def of(self, burst):
        started_s, scores = time.thread_time(), self._scorers.of(burst)
        self.bursts += bool(scores)
        self.spent_s += time.thread_time() - started_s
        return scores


class Sessions:
    """Each clip meets the model that never saw its site, through H.264."""

    def __init__(self, models: Models, options: Extraction) -> None:
        loaded = {b: Model(b, options.backbone_dir) for b in dict.fromkeys(models.values())}
        self._models = {site: loaded[bundle] for site, bundle in models.items()}
        self._shown = options.progress

    def _play(self, site: str, frames: Iterable[Frame]) -> Analysis:
        return analyze_frames(through_codec(frames, "h264"), self._models[site])

    def long_clips(self, clips: Sequence[Clip]) -> str:
        lasted_s, alarms, lapses, rates, shares = Counter(), 0, 0, [], []
        for clip in bar(clips, len(clips), "Long clips", "clip", self._shown):
            model = self._models[clip.site]
            scorers, model.pictures = model.pictures, (timed := _Timed(model.pictures))
            timeline = self._play(clip.site, read_frames(clip.path)).timeline
            model.pictures = scorers
            rates.append(timed.bursts / timeline[-1].end_s)
            shares.append(timed.spent_s / timeline[-1].end_s)
            alarms += false_alarms(timeline)
            lapses += interruptions(timeline)
            for span in timeline[1:]:  # the first is the wait for a verdict
                lasted_s[span.state] += span.end_s - span.start_s
        total_s = lasted_s.total()
        hourly = poisson(alarms, total_s / HOUR_S)
        states = ", ".join(f"`{k}` {s / total_s:.1%}" for k, s in lasted_s.most_common())
        rows = {
            "time after the first verdict": f"{total_s:.0f} s in {len(clips)} clips",
            "spent as": states,
            "false alarms (the state became `spoof`)": alarms,
            "false alarms per hour": f"{hourly.value:.0f} ({hourly.low:.0f}-{hourly.high:.0f})",
            "times that `live` was lost": lapses,
            "bursts with pictures each second: least, median and most": _range(rates, ".2f"),
            "their share of a core, the start included": _range(shares, ".1%"),
        }
        return table(["", "long live clips"], rows.items())

    def splices(self, clips: Sequence[Clip], unbroken: Sequence[Presentation]) -> str:
        """Each attack cut in after a live clip of its site, if possible of the same person."""
        openers = [p.clip for p in unbroken if p.clip.is_live and p.timeline[-1].authenticated]
        attacks = [c for c in clips if not c.is_live and any(o.site == c.site for o in openers)]
        cuts = []
        for attack in bar(attacks, len(attacks), "Splices", "splice", self._shown):
            own = (clip for clip in openers if clip.site == attack.site)
            live = footage.clip(max(own, key=lambda c: c.subject == attack.subject).path)
            size = live[0].width, live[0].height
            shown = [footage.fitted(frame, *size) for frame in footage.clip(attack.path)]
            frames = list(footage.joined(live, footage.back_and_forth(shown, _SPLICE_PART_S)))
            cut_s = frames[len(live)].time_s
            timeline = self._play(attack.site, frames).timeline
            if any(s.authenticated and s.start_s < cut_s - 0.01 <= s.end_s for s in timeline):
                cuts.append([(s, s.start_s - cut_s, s.end_s - cut_s) for s in timeline])
        seamless = [
            [(span, span.start_s, span.end_s) for span in p.takeover]
            for p in unbroken
            if p.takeover is not None
        ]
        columns = _after_swap(cuts), _after_swap(seamless)
        rows = ([name, *(column[name] for column in columns)] for name in columns[0])
        return table(["", "a cut in the video", "scores alone, with no visible cut"], rows)


def _range(values: Sequence[float], style: str) -> str:
    return ", ".join(format(pick(values), style) for pick in (min, statistics.median, max))


def _after_swap(timelines) -> dict[str, str]:
    """Each timeline lists its spans with their start and end, counted from the swap."""

    def delay(reached) -> str:
        times_s = [
            min(starts)
            for spans in timelines
            if (
                starts := [max(start, 0) for span, start, end in spans if end > 0 and reached(span)]
            )
        ]
        if not times_s:
            return f"0 of {len(timelines)}"
        spread = f"median {statistics.median(times_s):.1f} s, longest {max(times_s):.2f} s"
        return f"{len(times_s)} of {len(timelines)}; {spread}"

    def late(holds) -> str:
        count = sum(any(holds(s) and end > _LIMIT_S for s, _, end in spans) for spans in timelines)
        return f"{count} of {len(timelines)}"

    return {
        "lost `live`": delay(lambda span: span.state is not State.LIVE),
        "reached `spoof`": delay(lambda span: span.state is State.SPOOF),
        "`live` at some moment after 3 s": late(lambda span: span.state is State.LIVE),
        "`authenticated` at some moment after 3 s": late(lambda span: span.authenticated),
    }
