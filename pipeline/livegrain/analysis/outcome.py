"""One verdict for a whole recording, from its windows and its timeline."""

import statistics
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

import msgspec

from livegrain.messages import Problem, State
from livegrain.session.timeline import Span
from livegrain.session.votes import majority
from livegrain.session.windows import Vote

SUSTAINED_S = 2.5  # of unbroken `spoof`: longer than one bad second can cause
_REPEATS = {Problem.FROZEN, Problem.LOOPING}


class Analysis(msgspec.Struct, frozen=True):
    path: str
    verdict: Literal["live", "spoof", "inconclusive"]
    score: float | None  # reaches the threshold exactly when the verdict is `live`
    reason: str
    timeline: list[Span]  # what a live session would have shown
    windows: list[Vote]


def conclude(path: str, timeline: list[Span], votes: list[Vote]) -> Analysis:
    """The one rule for a clip, in `analyze` and `evaluate` alike."""
    if not votes:
        return Analysis(path, "inconclusive", None, _obstacle(timeline), timeline, votes)
    # The lower median reaches a threshold exactly when most windows do, so a tie denies.
    score = statistics.median_low(vote.score for vote in votes)
    most = majority((vote.ballot for vote in votes), len(votes))
    attacks_s = [_lasted_s(run) for caught, run in groupby(timeline, _is_spoof) if caught]
    if most is State.LIVE and attacks_s:
        denied = statistics.median_low(vote.score for vote in votes if not vote.live)
        if max(attacks_s) >= SUSTAINED_S:
            return Analysis(path, "spoof", denied, "presentation_attack", timeline, votes)
        if _is_spoof(timeline[-1]):  # nothing shows that it was brief
            return Analysis(path, "inconclusive", denied, "ends_in_spoof", timeline, votes)
    if most is State.SPOOF or max(attacks_s, default=0) >= SUSTAINED_S:
        return Analysis(path, "spoof", score, "presentation_attack", timeline, votes)
    if most is not State.LIVE:
        return Analysis(path, "inconclusive", score, "no_majority", timeline, votes)
    # A sustained loop is an attack. A picture also freezes when a call stalls, so that counts only
    # if it is most of the file: the windows before it was caught are no evidence of a person.
    repeats = [span for span in timeline if _REPEATS.intersection(span.reasons)]
    looping_s = _lasted_s(span for span in repeats if Problem.LOOPING in span.reasons)
    live_s = _lasted_s(span for span in timeline if span.state is State.LIVE)
    if looping_s >= SUSTAINED_S or _lasted_s(repeats) > live_s:
        return Analysis(path, "inconclusive", None, _obstacle(repeats), timeline, votes)
    return Analysis(path, "live", score, "live_majority", timeline, votes)


def _is_spoof(span: Span) -> bool:
    return span.state is State.SPOOF


def _lasted_s(timeline: Iterable[Span]) -> float:
    return sum(span.end_s - span.start_s for span in timeline)


def _obstacle(timeline: list[Span]) -> str:
    """What most kept the recording from giving a window."""
    lasted_ms: Counter[str] = Counter()
    for span in timeline:
        if span.state is not State.PENDING:
            lasted_ms[span.reasons[0]] += round(1000 * (span.end_s - span.start_s))
    return lasted_ms.most_common(1)[0][0] if lasted_ms else "too_short"
