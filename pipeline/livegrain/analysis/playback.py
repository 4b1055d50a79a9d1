"""One recording's bursts through the session rules, on the recording's own clock."""

import math

import msgspec

from livegrain.analysis.outcome import Analysis, conclude
from livegrain.messages import Wants
from livegrain.session.events import Connect, Event, Flowing, Observed, Tick
from livegrain.session.identity import Identity
from livegrain.session.log import Entry
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change, spans
from livegrain.session.verdict import verdict, wants
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Vote

_PASSIVE = Options()
_FLOW_EVERY_S = 0.5


class OfflineSession:
    """A continuous session with no server. Its `Observer` starts from `origin`."""

    def __init__(
        self, rule: VoteRule, options: Options = _PASSIVE, templates: tuple[bytes, ...] = ()
    ) -> None:
        identity = Identity(templates=templates)
        self.session = Session("", "", rule, 0.0, math.inf, options, identity=identity)
        self.entries: list[Entry] = []
        self._now_s = 0.0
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
        self._step(event)

    def flow(self, at_s: float) -> None:
        """A frame has arrived, whether or not it gave anything to judge."""
        absence = self.session.absence
        if absence and at_s - absence.flowing_s >= _FLOW_EVERY_S:
            self._now_s = max(self._now_s, at_s)
            self._step(Flowing(self.origin.connection, at_s))

    def result(self, path: str = "", end_s: float = 0.0) -> Analysis:
        self._now_s = max(self._now_s, end_s)
        self._step(Tick())
        changes = [entry for entry in self.entries if isinstance(entry, Change)]
        votes = sorted(self._votes, key=lambda vote: vote.index)
        return conclude(path, spans(changes, 0.0, self._now_s), votes)

    def _step(self, event: Event) -> None:
        self.session, entries, votes = step(self.session, event, self._now_s)
        self.entries += entries
        self._votes += votes
