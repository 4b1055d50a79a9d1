"""The sliding window of one epoch: scores arrive in any order, and each window votes once."""

import msgspec

from livegrain.messages import Stamp, State
from livegrain.session.votes import VOTING_WINDOWS, Scores, VoteRule, majority

MAX_PICTURE_AGE_S = 3.0
# How far behind the newest burst a score may arrive and still be joined to its window.
_HORIZON = 16


class WindowScore(msgspec.Struct, frozen=True, array_like=True):
    """The scores of the vectors of bursts `index - 1` and `index`."""

    index: int
    at_s: float
    scores: Scores
    pictures_index: int | None = None  # the burst whose pictures' scores go with these


class Evidence(msgspec.Struct, frozen=True):
    """What was learned from one burst: the windows it completed, and its pictures' scores."""

    stamp: Stamp
    index: int
    windows: tuple[WindowScore, ...] = ()
    pictures: Scores = {}
    changed: bool = False  # the face no longer looks as it did in this session's verified windows


class Vote(msgspec.Struct, frozen=True, array_like=True):
    index: int
    at_s: float
    score: float
    live: bool
    unsure: bool = False
    borrowed: bool = False  # its picture scores are an earlier window's
    scores: Scores = {}  # what `score` was fused from

    @property
    def ballot(self) -> bool | None:
        """What it adds to a majority: live, attack or neither."""
        return None if self.unsure else self.live


class Ledger(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Recent scores by burst index. Its votes depend on which evidence came, not on the order."""

    newest: int = -1
    waiting: dict[int, WindowScore] = {}
    pictures: dict[int, tuple[float, Scores]] = {}  # time and scores
    votes: dict[int, Vote] = {}  # at the last five window positions
    voted: tuple[int, ...] = ()  # every window within the horizon that has had its vote
    changed: int | None = None  # the newest burst that departed from the baseline

    def add(self, evidence: Evidence, rule: VoteRule) -> tuple["Ledger", list[Vote]]:
        """The ledger with `evidence` in it, and the votes that this let it cast."""
        newest = max(self.newest, evidence.index, *(w.index for w in evidence.windows))
        oldest = newest - _HORIZON
        pictures = {i: scored for i, scored in self.pictures.items() if i >= oldest}
        if evidence.pictures:
            pictures[evidence.index] = (evidence.stamp.at_s, evidence.pictures)
        voted = {i for i in self.voted if i >= oldest}
        waiting, cast = {}, []
        for window in sorted((*self.waiting.values(), *evidence.windows), key=lambda w: w.index):
            if window.index < oldest or window.index in voted:
                continue
            if vote := _vote(window, pictures, rule):
                voted.add(vote.index)
                cast.append(vote)
            else:
                waiting[window.index] = window
        votes = {
            v.index: v for v in (*self.votes.values(), *cast) if v.index > newest - VOTING_WINDOWS
        }
        changed = max(self.changed or 0, evidence.index) if evidence.changed else self.changed
        return Ledger(newest, waiting, pictures, votes, tuple(sorted(voted)), changed), cast

    @property
    def recent(self) -> list[Vote]:
        """The votes at the last five window positions, oldest first. Some may be missing."""
        return [self.votes[index] for index in sorted(self.votes)]

    @property
    def state(self) -> State:
        recent = self.recent
        standing = (v for at, v in enumerate(recent) if not _withdrawn(v, recent[at + 1 :]))
        return majority((vote.ballot for vote in standing), VOTING_WINDOWS)

    def in_doubt(self, rule: VoteRule) -> bool:
        """True unless the newest window clearly agrees with a majority, and shows no change."""
        state = self.state
        # With no vote at the newest position, its pictures may have died with a worker.
        if state is State.PENDING or self.newest not in self.votes or self.changed == self.newest:
            return True
        lead = self.votes[self.newest].score - rule.threshold
        return (lead if state is State.LIVE else -lead - rule.spoof_margin) < rule.doubt_margin


def _withdrawn(vote: Vote, later: list[Vote]) -> bool:
    """A window with no pictures of its own was live on trust that nothing had changed.

    One attack ends that trust, as do two unsure windows. So a swap that shows no change costs
    `live` at the next routine pictures or the ones after, and one odd picture does not.
    """
    ballots = [each.ballot for each in later]
    return vote.live and vote.borrowed and (False in ballots or ballots.count(None) >= 2)


def _vote(
    window: WindowScore, pictures: dict[int, tuple[float, Scores]], rule: VoteRule
) -> Vote | None:
    scores, borrowed = window.scores, False
    if any(term.name not in scores for term in rule.terms):
        if window.pictures_index is None or window.pictures_index not in pictures:
            return None
        pictured_s, pictured = pictures[window.pictures_index]
        if window.at_s - pictured_s > MAX_PICTURE_AGE_S:
            return None
        scores, borrowed = scores | pictured, window.pictures_index != window.index
    score = rule.score(scores)
    live, unsure = rule.accepts(score), rule.unsure(score)
    return Vote(window.index, window.at_s, score, live, unsure, borrowed, scores)
