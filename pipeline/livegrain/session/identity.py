"""The second proof: the face in view is still the person who started."""

import math

from msgspec.structs import replace

from livegrain.messages import Break, MatchOutcome, Stored

REMATCH_S = 10.0
# A head that is bent over a page gives no decision, so a match outlasts several tries to renew it.
MATCH_LIFETIME_S = 60.0
# A photo of the person matches too, so a match on a face that is not yet live only bridges the
# time that the first windows take.
PROVISIONAL_MATCH_S = 3.0
MISMATCHES_TO_ACCUSE = 4
MAX_TEMPLATES = 6


class Identity(Stored, frozen=True):
    """Every break raises `breaks` past `verified_breaks`, and so ends what was known before it."""

    breaks: int = 0
    last_break: Break | None = None
    verified_breaks: int | None = None  # the count of breaks when the person was last verified
    verified_until_s: float = math.inf  # when the match behind that expires
    # The first is the enrolled face, and the rest are later views of it. They are never logged.
    templates: tuple[bytes, ...] = ()
    enrolling: bool = False  # the backend overruled a mismatch, so the next portrait is a view
    enrolled_live: bool = False  # a window of the enrolled face has voted live
    matched_live: bool = False  # at least once
    match_due_s: float = -math.inf
    decided_s: float = -math.inf  # the newest frame that a decision rests on
    mismatches: int = 0  # since the last match or break

    @property
    def followed(self) -> bool:
        """True if there has been no break and no mismatch since the person was last verified."""
        return self.verified_breaks == self.breaks

    @property
    def accused(self) -> bool:
        return self.mismatches >= MISMATCHES_TO_ACCUSE

    def verified(self, now_s: float) -> bool:
        return self.followed and now_s <= self.verified_until_s

    def with_breaks(self, breaks: int, reason: Break | None) -> "Identity":
        if breaks <= self.breaks:
            return self
        broken = replace(self, breaks=breaks, last_break=reason, mismatches=0, enrolling=False)
        return broken.in_doubt()

    def in_doubt(self) -> "Identity":
        """The next portrait is to be matched, whenever the last one was."""
        return replace(self, match_due_s=-math.inf)

    def unverified(self) -> "Identity":
        return replace(self.in_doubt(), verified_breaks=None)

    def vouched_for(self, until_s: float = math.inf) -> "Identity":
        return replace(self, verified_breaks=self.breaks, verified_until_s=until_s, mismatches=0)

    def overruled(self) -> "Identity":
        """The next portrait takes the place of the later views, which would outweigh it."""
        return replace(self.in_doubt(), templates=self.templates[:1], enrolling=True)

    def with_view(self, template: bytes) -> "Identity":
        """When there are too many, the oldest goes, but never the enrolled face."""
        templates = (*self.templates, template)
        kept = templates[:1] + templates[1:][1 - MAX_TEMPLATES :]
        return replace(self, templates=kept, enrolling=False)

    def compared(
        self, outcome: MatchOutcome, at_s: float, live: bool, moving: bool = False
    ) -> "Identity":
        """A face that is `moving`, as in a challenge, is allowed one mismatch."""
        if outcome == "unsure" or at_s <= self.decided_s:
            return self
        decided = replace(self, decided_s=at_s)
        if outcome == "different":
            doubted = decided if moving and not self.mismatches else decided.unverified()
            return replace(doubted, mismatches=self.mismatches + 1)
        if live:
            matched = decided.vouched_for(at_s + MATCH_LIFETIME_S)
            return replace(
                matched, enrolled_live=True, matched_live=True, match_due_s=at_s + REMATCH_S
            )
        if self.matched_live and not self.verified(at_s + PROVISIONAL_MATCH_S):
            return decided.vouched_for(at_s + PROVISIONAL_MATCH_S)
        return replace(decided, mismatches=0)
