"""From scores to a window's vote, and from votes to a majority. Higher always means live."""

import math
from collections.abc import Iterable

import msgspec

from livegrain.messages import State

VOTING_WINDOWS = 5


class VoteRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Fuses a window's texture and context scores. It is stored in the model bundle."""

    threshold: float = 0.0
    texture_weight: float = 1.0
    context_weight: float = 0.0
    doubt_margin: float = 1.0  # a score less than this far above the threshold is in doubt
    texture_centre: float = 0.0  # the texture score that says nothing either way
    texture_limit: float | None = None  # the most that texture may add or take away
    spoof_margin: float = 0.0  # a score within this below the threshold denies, and accuses no one

    @property
    def needs_context(self) -> bool:
        return self.context_weight != 0

    def score(self, texture: float, context: float) -> float:
        say = self.texture_weight * (texture - self.texture_centre)
        if self.texture_limit is not None and abs(say) > self.texture_limit:
            say = math.copysign(self.texture_limit, say)
        return say + self.context_weight * context

    def accepts(self, score: float) -> bool:
        return score >= self.threshold

    def beyond_doubt(self, context: float) -> bool:
        """True for a context score that leaves a window out of doubt, whatever its texture."""
        limit = math.inf if self.texture_limit is None else self.texture_limit
        least = self.context_weight * context - limit
        return least - self.threshold >= self.doubt_margin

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
