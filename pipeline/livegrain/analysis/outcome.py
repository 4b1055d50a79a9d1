"""One verdict for a whole recording, from its windows and its timeline."""

import statistics
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from livegrain.messages import Problem, State
from livegrain.session.timeline import Span
from livegrain.session.votes import majority
from livegrain.session.windows import Vote

_REPEATS = {Problem.FROZEN, Problem.LOOPING}


class Analysis(msgspec.Struct, frozen=True):
    path: str
    verdict: Literal["live", "spoof", "inconclusive"]  # by majority of the windows
    score: float | None  # the windows' median; None if there is no window
    reason: str
    timeline: list[Span]  # what a live session would have shown
    windows: list[Vote]


def conclude(path: str, timeline: list[Span], votes: list[Vote]) -> Analysis:
    if not votes:
        return Analysis(path, "inconclusive", None, _obstacle(timeline), timeline, votes)
    score = statistics.median(vote.score for vote in votes)
    # The windows before a still or a loop was caught are no evidence of a person.
    repeats = [span for span in timeline if _REPEATS.intersection(span.reasons)]
    faked = _lasted_s(repeats) > _lasted_s(s for s in timeline if s.state is State.LIVE)
    match majority((vote.ballot for vote in votes), len(votes)):
        case State.LIVE if faked:
            return Analysis(path, "inconclusive", score, _obstacle(repeats), timeline, votes)
        case State.LIVE:
            return Analysis(path, "live", score, "live_majority", timeline, votes)
        case State.SPOOF:
            return Analysis(path, "spoof", score, "presentation_attack", timeline, votes)
    return Analysis(path, "inconclusive", score, "no_majority", timeline, votes)


def _lasted_s(timeline: Iterable[Span]) -> float:
    return sum(span.end_s - span.start_s for span in timeline)


def _obstacle(timeline: list[Span]) -> str:
    """What most kept the recording from giving a window."""
    lasted_ms: Counter[str] = Counter()
    for span in timeline:
        if span.state is not State.PENDING:
            lasted_ms[span.reasons[0]] += round(1000 * (span.end_s - span.start_s))
    return lasted_ms.most_common(1)[0][0] if lasted_ms else "too_short"
