"""From scores to a window's vote, and from votes to a majority. Higher always means live."""

import math
import sys
from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import replace

from livegrain.messages import State
from livegrain.session.policy import Strictness

VOTING_WINDOWS = 5
MAJORITY_WINDOWS = VOTING_WINDOWS // 2 + 1
TEXTURE = "texture"  # the scorer of a window's vectors, which every model has

Scores = dict[str, float]  # by the scorer's name


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one scorer adds to a window's score."""

    name: str
    weight: float = 1.0
    centre: float = 0.0  # the score that says nothing either way
    limit: float | None = None  # the most that it may add or take away

    def of(self, score: float) -> float:
        added = self.weight * (score - self.centre)
        if self.limit is not None and abs(added) > self.limit:
            return math.copysign(self.limit, added)
        return added


class VoteRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Fuses a window's named scores. It is stored in the model bundle."""

    threshold: float = 0.0
    terms: tuple[Term, ...] = (Term(TEXTURE),)
    doubt_margin: float = 1.0  # a score less than this far above the threshold is in doubt
    spoof_margin: float = 0.0  # a score within this below the threshold is neither live nor spoof
    high_margin: float = 0.0  # how much `strictness: high` raises the threshold

    def at(self, strictness: Strictness) -> "VoteRule":
        if strictness == "normal":
            return self
        return replace(self.raised(self.high_margin), high_margin=0.0)

    def raised(self, margin: float) -> "VoteRule":
        """A rule that asks more of a live window, and calls no more windows attacks."""
        return replace(
            self, threshold=self.threshold + margin, spoof_margin=self.spoof_margin + margin
        )

    def score(self, scores: Mapping[str, float]) -> float:
        """The sum of the terms whose scorers ran."""
        return sum(term.of(scores[term.name]) for term in self.terms if term.name in scores)

    def accepts(self, score: float) -> bool:
        return score >= self.threshold

    def beyond_doubt(self, pictures: Mapping[str, float]) -> bool:
        """True if these scores leave a window plainly live at any texture and strictness."""
        least = self.score({**pictures, TEXTURE: -sys.float_info.max})
        return least - self.threshold >= max(self.doubt_margin, self.high_margin)

    def unsure(self, score: float) -> bool:
        """True for a score that is too low to accept and too high to call an attack."""
        return self.threshold - self.spoof_margin <= score < self.threshold


def majority(votes: Iterable[bool | None], positions: int) -> State:
    """`live` or `spoof` on a strict majority of `positions`. None, no clear vote, is neither."""
    cast = list(votes)
    if 2 * cast.count(True) > positions:
        return State.LIVE
    if 2 * cast.count(False) > positions:
        return State.SPOOF
    return State.PENDING
