"""One recording's bursts through the session rules, on the recording's own clock."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from livegrain.messages import Problem, State, Wants
from livegrain.session.events import Connect, Event, Observed, Tick
from livegrain.session.identity import Identity
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change, Span, spans
from livegrain.session.verdict import wants
from livegrain.session.votes import VoteRule, majority
from livegrain.session.windows import Vote

_REPEATS = {Problem.FROZEN, Problem.LOOPING}


class Analysis(msgspec.Struct, frozen=True):
    path: str
    verdict: Literal["live", "spoof", "inconclusive"]  # by majority of the windows
    score: float | None  # the windows' median; None if there is no window
    reason: str
    timeline: list[Span]  # what a live session would have shown
    windows: list[Vote]


class OfflineSession:
    """A continuous session with no server. Its `Observer` starts from `origin`."""

    def __init__(self, rule: VoteRule, template: bytes | None = None) -> None:
        self.session = Session(
            id="",
            model="",
            rule=rule,
            created_s=0.0,
            expires_s=math.inf,
            options=Options(match="reference" if template else None),
            identity=Identity(template=template),
        )
        self._now_s = 0.0
        self._changes: list[Change] = []
        self._votes: list[Vote] = []
        self._step(Connect("", rule))
        self.origin = self.session.stamp(0.0)

    @property
    def wants(self) -> Wants:
        return wants(self.session, self._now_s)

    def apply(self, event: Observed) -> None:
        self._now_s = max(self._now_s, event.stamp.at_s)
        if event.stamp.connection == 0:  # from an observer that was given no origin
            stamp = msgspec.structs.replace(
                event.stamp, session="", connection=self.origin.connection
            )
            event = msgspec.structs.replace(event, stamp=stamp)
        voted = self.session.ledger.votes
        self._step(event)
        self._votes += [vote for i, vote in self.session.ledger.votes.items() if i not in voted]

    def result(self, path: str = "", end_s: float = 0.0) -> Analysis:
        self._now_s = max(self._now_s, end_s)
        self._step(Tick())
        timeline = spans(self._changes, 0.0, self._now_s)
        votes = sorted(self._votes, key=lambda vote: vote.index)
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

    def _step(self, event: Event) -> None:
        self.session, changes = step(self.session, event, self._now_s)
        self._changes += changes


def _lasted_s(timeline: Iterable[Span]) -> float:
    return sum(span.end_s - span.start_s for span in timeline)


def _obstacle(timeline: list[Span]) -> str:
    """What most kept the recording from giving a window."""
    lasted_ms: Counter[str] = Counter()
    for span in timeline:
        if span.state is not State.PENDING:
            lasted_ms[span.reasons[0]] += round(1000 * (span.end_s - span.start_s))
    return lasted_ms.most_common(1)[0][0] if lasted_ms else "too_short"
