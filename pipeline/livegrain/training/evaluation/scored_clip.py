"""A clip scored once, to be played through the session rules alone or joined to another."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from msgspec.structs import replace

from livegrain.analysis.outcome import Analysis
from livegrain.analysis.playback import OfflineSession
from livegrain.bursts import Measured, VectorBurst
from livegrain.faces.schedule import PictureSchedule
from livegrain.messages import FaceStatus, Poses
from livegrain.models.model import Model
from livegrain.models.scoring import place, score_bursts
from livegrain.session.timeline import Span
from livegrain.session.windows import Evidence

TAKEOVER_PART_S = 10.0  # the most that a takeover uses of either clip


class ScoredClip(NamedTuple):
    events: list[Evidence | FaceStatus | Poses]
    bursts: list[VectorBurst]  # one for each piece of evidence

    @classmethod
    def of(cls, observations: Sequence[Measured], model: Model) -> Self:
        bursts = [seen for seen in observations if isinstance(seen, VectorBurst)]
        scored = iter(score_bursts(model, bursts, {}))
        return cls(
            [next(scored) if isinstance(o, VectorBurst) else o for o in observations], bursts
        )

    def play(self, model: Model) -> Analysis:
        """Every window has pictures here, and the session gets only those that it is due."""
        info, bursts = model.bundle.info, iter(self.bursts)
        offline, schedule, last = OfflineSession(info.rule), PictureSchedule(), None
        for event in self.events:
            if isinstance(event, Evidence) and info.capture.pictures:
                if last and last.stamp.epoch != event.stamp.epoch:
                    schedule = PictureSchedule()
                elif last and last.index + 1 != event.index:
                    schedule.interrupted()
                last, burst, pictures = event, next(bursts), {}
                wanted = event.changed or offline.wants.context
                if event.windows and schedule.due(event.index, event.stamp.at_s, wanted):
                    pictures = model.pictures.of(replace(burst, routine=schedule.routine))
                windows = tuple(replace(w, pictures_index=schedule.index) for w in event.windows)
                event = replace(event, windows=windows, pictures=pictures)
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
        embeddings = next((b.embeddings for b in attack.bursts if b.embeddings), {})
        bursts = [*self.bursts, replace(first, embeddings=embeddings), *attack.bursts[1:]]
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
                events.append(replace(event, stamp=stamp, index=index, windows=windows))
        cut_s = _as_in_timelines(cut.at_s)
        return [
            replace(span, start_s=max(span.start_s - cut_s, 0), end_s=span.end_s - cut_s)
            for span in ScoredClip(events, bursts).play(model).timeline
            if span.end_s > cut_s
        ]


def _as_in_timelines(time_s: float) -> float:
    return round(time_s, 3)
