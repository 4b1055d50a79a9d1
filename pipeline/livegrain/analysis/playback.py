"""One recording's bursts through the session rules, on the recording's own clock."""

import math

import msgspec

from livegrain.analysis.outcome import Analysis, conclude
from livegrain.messages import Wants
from livegrain.session.events import Connect, Event, Observed, Tick
from livegrain.session.identity import Identity
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change, spans
from livegrain.session.verdict import verdict, wants
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Vote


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

    @property
    def authenticated(self) -> bool:
        return verdict(self.session, self._now_s).authenticated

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
        return conclude(path, timeline, votes)

    def _step(self, event: Event) -> None:
        self.session, changes = step(self.session, event, self._now_s)
        self._changes += changes
