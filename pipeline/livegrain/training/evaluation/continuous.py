"""What the timelines say about continuous use: false alarms, and how long an attack lasts."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import msgspec

from livegrain.messages import State
from livegrain.session.timeline import Span
from livegrain.training.evaluation.intervals import Estimate, poisson
from livegrain.training.evaluation.metrics import share
from livegrain.training.evaluation.presentations import Presentation

HOUR_S = 3600


class Delay(msgspec.Struct, frozen=True):
    """A quantile is NaN when it falls among the trials that ended first."""

    trials: int
    reached: int
    median_s: float
    p90_s: float


class Continuous(msgspec.Struct, frozen=True):
    live_clips: int
    live_s: float  # from each clip's third window, since no alarm can come sooner
    false_alarms: int  # times that a live clip's state became `spoof`
    false_alarms_per_hour: Estimate
    interruptions: int  # times that it lost `authenticated`, for any reason
    interruptions_per_hour: Estimate
    authenticated_share: float
    attack_clips: int
    attacks_authenticated: int  # for any moment at all
    time_to_authenticate: Delay
    time_to_detect: Delay  # from an attack's first frame to `spoof`
    takeover_to_lockout: Delay  # from a swap in mid-session to the loss of `authenticated`
    takeover_to_detect: Delay  # and to `spoof`


def continuous(presentations: Sequence[Presentation]) -> Continuous:
    """Over the clips that are long enough for a session to reach a verdict."""
    judged = [p for p in presentations if p.judged_from_s is not None]
    live = [p for p in judged if p.clip.is_live]
    # An attack that only ever got a hint, such as `too_dark`, was never detected either.
    attacks = [p.timeline for p in presentations if not p.clip.is_live and _had_time(p)]
    takeovers = [p.takeover for p in judged if p.takeover is not None]
    lasted = [
        (span.authenticated, max(0.0, span.end_s - max(span.start_s, p.judged_from_s or 0)))
        for p in live
        for span in p.timeline
    ]
    live_s = sum(seconds for _, seconds in lasted)
    alarms = sum(false_alarms(p.timeline) for p in live)
    lapses = sum(interruptions(p.timeline) for p in live)
    return Continuous(
        live_clips=len(live),
        live_s=live_s,
        false_alarms=alarms,
        false_alarms_per_hour=poisson(alarms, live_s / HOUR_S),
        interruptions=lapses,
        interruptions_per_hour=poisson(lapses, live_s / HOUR_S),
        authenticated_share=share(sum(seconds for known, seconds in lasted if known), live_s),
        attack_clips=len(attacks),
        attacks_authenticated=sum(any(span.authenticated for span in spans) for spans in attacks),
        time_to_authenticate=_delay([p.timeline for p in live], lambda span: span.authenticated),
        time_to_detect=_delay(attacks, _caught),
        takeover_to_lockout=_delay(takeovers, lambda span: not span.authenticated),
        takeover_to_detect=_delay(takeovers, _caught),
    )


def false_alarms(timeline: Sequence[Span]) -> int:
    """The times that a live person's state became `spoof`."""
    return sum(_caught(after) and not _caught(before) for before, after in pairwise(timeline))


def interruptions(timeline: Sequence[Span]) -> int:
    """The times that `authenticated` was lost, for any reason."""
    return sum(was.authenticated and not now.authenticated for was, now in pairwise(timeline))


def _had_time(presentation: Presentation) -> bool:
    hinted = any(span.state is not State.PENDING for span in presentation.timeline)
    return hinted or presentation.judged_from_s is not None


def _caught(span: Span) -> bool:
    return span.state is State.SPOOF


def _delay(timelines: Sequence[list[Span]], reached: Callable[[Span], bool]) -> Delay:
    firsts = (next(filter(reached, timeline), None) for timeline in timelines)
    times_s = sorted(span.start_s for span in firsts if span)

    def quantile(percent: int) -> float:
        rank = math.ceil(percent * len(timelines) / 100)
        return times_s[rank - 1] if 0 < rank <= len(times_s) else math.nan

    return Delay(len(timelines), len(times_s), quantile(50), quantile(90))
