"""Whether the face in view is still known to be the person who started."""

import msgspec
from msgspec.structs import replace

from livegrain.messages import Break, MatchOutcome

REMATCH_S = 10.0


class Identity(msgspec.Struct, frozen=True):
    """The person is known exactly while `known_at` equals `breaks`, so any new break ends that."""

    breaks: int = 0
    last_break: Break | None = None
    verified_breaks: int | None = None
    template: bytes | None = None  # float32 values; only with face matching, and never logged
    first_live_breaks: int | None = None  # the count of breaks when a face was first live
    ever_matched: bool = False
    matched_s: float | None = None  # the last decisive comparison since the last break
    mismatch: bool = False

    @property
    def known(self) -> bool:
        return self.verified_breaks == self.breaks

    @property
    def enrolment_missed(self) -> bool:
        """A break came between the first live face and its template, so there is none to match."""
        return self.template is None and self.first_live_breaks not in (None, self.breaks)

    def with_breaks(self, breaks: int, reason: Break | None) -> "Identity":
        if breaks <= self.breaks:
            return self
        return replace(self, breaks=breaks, last_break=reason, matched_s=None, mismatch=False)

    def vouched_for(self) -> "Identity":
        return replace(self, verified_breaks=self.breaks)

    def compared(self, outcome: MatchOutcome, at_s: float) -> "Identity":
        if outcome == "unsure" or (self.matched_s is not None and at_s <= self.matched_s):
            return self
        if outcome == "different":
            return replace(self, verified_breaks=None, matched_s=at_s, mismatch=True)
        return replace(self.vouched_for(), ever_matched=True, matched_s=at_s, mismatch=False)

    def match_due(self, now_s: float) -> bool:
        if self.enrolment_missed:
            return False
        return self.mismatch or self.matched_s is None or now_s - self.matched_s >= REMATCH_S
