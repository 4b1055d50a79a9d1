"""The sliding window of one epoch: scores arrive in any order, and each window votes once."""

import msgspec
from msgspec.structs import replace

from livegrain.messages import Stamp, State
from livegrain.session.votes import VOTING_WINDOWS, VoteRule, majority

MAX_CONTEXT_AGE_S = 3.0
# How far behind the newest burst a score may arrive and still be joined to its window.
_HORIZON = 16


class WindowScore(msgspec.Struct, frozen=True, array_like=True):
    """The texture score of bursts `index - 1` and `index`, and the context that it goes with."""

    index: int
    at_s: float
    texture: float
    context_index: int | None = None


class Evidence(msgspec.Struct, frozen=True):
    """What was learned from one burst: the windows it completed, and its wide crop's score."""

    stamp: Stamp
    index: int
    windows: tuple[WindowScore, ...] = ()
    context: float | None = None
    changed: bool = False  # the face no longer looks as it did in this session's verified windows


class Vote(msgspec.Struct, frozen=True, array_like=True):
    index: int
    at_s: float
    score: float
    live: bool
    texture: float
    context: float | None
    unsure: bool = False

    @property
    def ballot(self) -> bool | None:
        """What it adds to a majority: live, attack or neither."""
        return None if self.unsure else self.live


class Ledger(msgspec.Struct, frozen=True):
    """Recent scores by burst index. Its votes depend on which evidence came, not on the order."""

    newest: int = -1
    waiting: dict[int, WindowScore] = {}
    contexts: dict[int, tuple[float, float]] = {}  # time and score
    votes: dict[int, Vote] = {}

    def add(self, evidence: Evidence, rule: VoteRule) -> tuple["Ledger", list[Vote]]:
        """The ledger with `evidence` in it, and the votes that this let it cast."""
        newest = max(self.newest, evidence.index, *(w.index for w in evidence.windows))
        oldest = newest - _HORIZON
        contexts = {i: context for i, context in self.contexts.items() if i >= oldest}
        if evidence.context is not None:
            contexts[evidence.index] = (evidence.stamp.at_s, evidence.context)
        votes = {i: vote for i, vote in self.votes.items() if i >= oldest}
        waiting, cast = {}, []
        for window in sorted((*self.waiting.values(), *evidence.windows), key=lambda w: w.index):
            if window.index < oldest or window.index in votes:
                continue
            if vote := _vote(window, contexts, rule):
                votes[vote.index] = vote
                cast.append(vote)
            else:
                waiting[window.index] = window
        return replace(self, newest=newest, waiting=waiting, contexts=contexts, votes=votes), cast

    @property
    def recent(self) -> list[Vote]:
        """The votes at the last five window positions, oldest first. Some may be missing."""
        positions = range(self.newest - VOTING_WINDOWS + 1, self.newest + 1)
        return [self.votes[i] for i in positions if i in self.votes]

    @property
    def state(self) -> State:
        recent = self.recent
        standing = (v for at, v in enumerate(recent) if not self._withdrawn(v, recent[at + 1 :]))
        return majority((vote.ballot for vote in standing), VOTING_WINDOWS)

    def _withdrawn(self, vote: Vote, later: list[Vote]) -> bool:
        """A window with no wide crop of its own was live on trust that nothing had changed.

        One attack ends that trust, as do two unsure windows. So a swap that shows no change costs
        `live` at the next routine crop or the one after, and one odd crop does not.
        """
        if not vote.live or vote.context is None or vote.index in self.contexts:
            return False
        ballots = [each.ballot for each in later]
        return False in ballots or ballots.count(None) >= 2

    def in_doubt(self, rule: VoteRule) -> bool:
        """True unless there is a majority and the newest vote clearly agrees with it."""
        state = self.state
        # With no vote at the newest position, its wide crop may have died with a worker.
        if state is State.PENDING or self.newest not in self.votes:
            return True
        lead = self.recent[-1].score - rule.threshold
        return (lead if state is State.LIVE else -lead - rule.spoof_margin) < rule.doubt_margin


def _vote(
    window: WindowScore, contexts: dict[int, tuple[float, float]], rule: VoteRule
) -> Vote | None:
    context = None
    if rule.needs_context:
        if window.context_index is None or window.context_index not in contexts:
            return None
        context_s, context = contexts[window.context_index]
        if window.at_s - context_s > MAX_CONTEXT_AGE_S:
            return None
    score = rule.score(window.texture, context or 0.0)
    live, unsure = rule.accepts(score), rule.unsure(score)
    return Vote(window.index, window.at_s, score, live, window.texture, context, unsure)
