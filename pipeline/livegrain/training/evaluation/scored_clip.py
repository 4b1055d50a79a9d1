"""A clip scored once, to be played through the session rules alone or joined to another."""

import dataclasses
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from livegrain.analysis.outcome import Analysis
from livegrain.analysis.playback import OfflineSession
from livegrain.bursts import Burst, Observation
from livegrain.faces.box import Box
from livegrain.faces.schedule import ContextSchedule
from livegrain.messages import FaceStatus, Poses
from livegrain.models.model import Model
from livegrain.models.scoring import context_score, place, score_bursts
from livegrain.session.timeline import Span
from livegrain.session.windows import Evidence
from livegrain.video import Frame

TAKEOVER_PART_S = 10.0  # the most that a takeover uses of either clip
_BLANK, _BLANK_FACE = Frame.from_rgb(np.zeros((32, 32, 3), np.uint8), 0.0), Box(16, 16, 8)


class ScoredClip(NamedTuple):
    events: list[Evidence | FaceStatus | Poses]
    bursts: list[Burst]  # one for each piece of evidence

    @classmethod
    def of(cls, observations: Sequence[Observation], model: Model) -> Self:
        bursts = [seen for seen in observations if isinstance(seen, Burst)]
        scored = iter(score_bursts(model, bursts, {}))
        return cls([next(scored) if isinstance(o, Burst) else o for o in observations], bursts)

    def play(self, model: Model) -> Analysis:
        """Every window has a wide crop here, and the session gets only those that it is due.

        Ingest also sends one when the picture changes. No picture is kept, so the schedule is
        shown one that never does, and an attack is noticed no sooner than it would be live.
        """
        info, bursts = model.bundle.info, iter(self.bursts)
        offline, schedule, last = OfflineSession(info.rule), ContextSchedule(), None
        for event in self.events:
            if isinstance(event, Evidence) and info.capture.context:
                if last and last.stamp.epoch != event.stamp.epoch:
                    schedule = ContextSchedule()
                elif last and last.index + 1 != event.index:
                    schedule.interrupted()
                last, burst = event, next(bursts)
                frame = dataclasses.replace(_BLANK, arrived_s=event.stamp.at_s)
                due = event.windows and schedule.due(
                    event.index, frame, _BLANK_FACE, offline.wants.context
                )
                windows = tuple(replace(w, context_index=schedule.index) for w in event.windows)
                context = (
                    context_score(model, replace(burst, routine=schedule.routine)) if due else None
                )
                event = replace(event, windows=windows, context=context)
            offline.apply(event)
        # The last frame lasts a moment too, or a verdict that it brought would be on no timeline.
        frame_s = 1 / info.capture.features.fps
        return offline.result(end_s=self.events[-1].stamp.at_s + frame_s if self.events else 0)

    def opening(self, timeline: Sequence[Span]) -> "ScoredClip | None":
        """The start of the clip, up to a burst at which `timeline` is authenticated."""
        for end in range(len(self.events), 0, -1):
            last = self.events[end - 1]
            at_s = _as_in_timelines(last.stamp.at_s)
            if (
                isinstance(last, Evidence)
                and at_s <= TAKEOVER_PART_S
                and any(s.authenticated and s.start_s <= at_s < s.end_s for s in timeline)
            ):
                return ScoredClip(
                    self.events[:end], [b for b in self.bursts if b.index <= last.index]
                )
        return None

    def taken_over_by(self, attack: "ScoredClip", model: Model) -> list[Span]:
        """The timeline from the moment at which `attack` goes on where this opening ends.

        It is the hardest case: the swap leaves no break, so only the scores can give it away.
        """
        last, first = self.bursts[-1], attack.bursts[0]
        cut, shift = last.stamp, last.index + 1 - first.index
        # The attack begins with the frames of its first burst, whatever its clip showed before.
        burst_s = min(b.stamp.at_s - a.stamp.at_s for a, b in pairwise(attack.bursts))
        start_s = first.stamp.at_s - burst_s
        events = list(self.events)
        wide = next((b.context for b in attack.bursts if b.context is not None), None)
        bursts = [*self.bursts, replace(first, context=wide), *attack.bursts[1:]]
        for event in attack.events:
            if not first.stamp.at_s <= event.stamp.at_s <= start_s + TAKEOVER_PART_S:
                continue
            stamp = replace(
                event.stamp,
                at_s=cut.at_s + event.stamp.at_s - start_s,
                epoch=cut.epoch + event.stamp.epoch - first.stamp.epoch,
                breaks=cut.breaks + event.stamp.breaks - first.stamp.breaks,
            )
            if not isinstance(event, Evidence):
                events.append(replace(event, stamp=stamp))
            elif event.index == first.index:  # its window lies across the cut
                across = replace(first, stamp=stamp, index=last.index + 1)
                events += score_bursts(model, [across], {place(last): last})
            else:
                index = event.index + shift
                windows = tuple(replace(w, index=index, at_s=stamp.at_s) for w in event.windows)
                events.append(Evidence(stamp, index, windows, event.context))
        cut_s = _as_in_timelines(cut.at_s)
        return [
            replace(span, start_s=max(span.start_s - cut_s, 0), end_s=span.end_s - cut_s)
            for span in ScoredClip(events, bursts).play(model).timeline
            if span.end_s > cut_s
        ]


def _as_in_timelines(time_s: float) -> float:
    return round(time_s, 3)
