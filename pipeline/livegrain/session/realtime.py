"""The third proof: the video comes from a camera now, and not from a recording.

A challenge gains the proof, and spot checks keep it. A challenge has one id and several tries, and
each try is an `Attempt` with moves of its own.
"""

import math
import random
from typing import Literal

from msgspec.structs import replace

from livegrain.messages import Stored
from livegrain.session.challenge import Attempt, draw

Cause = Literal["first", "requested", "random", "source"]
Status = Literal["waiting", "running", "passed", "failed"]

TRIES = 3
# Failures that are not the person's fault cost no try, but each one draws the moves again.
FREE_FAILURES = 3
SPOT_CHECK_WITHIN_S = 30.0
_SOONEST_SPOT_CHECK_S = 20.0
_LATEST_SPOT_CHECK = 3.0  # times the mean
_EARLY_SPOT_CHECK_S = (20.0, 60.0)


class Challenge(Stored, frozen=True):
    id: str
    cause: Cause
    at_s: float  # when its status last changed
    status: Status = "waiting"
    ready: bool = False  # the person is watching, so it starts as soon as the face is verified
    reason: str | None = None  # why the last try failed
    attempt: Attempt | None = None  # while it runs


class RealTime(Stored, frozen=True):
    standing: Literal["none", "passed", "failed"] = "none"
    challenge: Challenge | None = None
    deadline_s: float = math.inf  # to pass the spot check that is due
    next_check_s: float = math.inf
    tries_left: int = TRIES
    free_failures_left: int = FREE_FAILURES
    attempted: bool = False

    @property
    def attempt(self) -> Attempt | None:
        return self.challenge.attempt if self.challenge else None

    @property
    def spot_check_due(self) -> bool:
        return self.deadline_s < math.inf

    def opened(self, cause: Cause, rng: random.Random, now_s: float) -> "RealTime":
        """With a new challenge, unless one is still to be answered."""
        if self.challenge and self.challenge.status in ("waiting", "running"):
            return self
        # Only the very first starts unasked: whoever has just turned the camera on is watching.
        ready = cause == "first" and not self.attempted
        id_ = f"{rng.getrandbits(64):016x}"
        return replace(self, challenge=Challenge(id_, cause, now_s, ready=ready))

    def spot_checked(self, cause: Cause, rng: random.Random, now_s: float) -> "RealTime":
        """Nothing postpones a deadline that is already running."""
        if self.spot_check_due and cause != "requested":
            return self
        deadline_s = min(self.deadline_s, now_s + SPOT_CHECK_WITHIN_S)
        return replace(self.opened(cause, rng, now_s), deadline_s=deadline_s, next_check_s=math.inf)

    def checked_early(self, rng: random.Random, now_s: float) -> "RealTime":
        early_s = now_s + rng.uniform(*_EARLY_SPOT_CHECK_S)
        return replace(self, next_check_s=min(self.next_check_s, early_s))

    def readied(self, now_s: float) -> "RealTime":
        challenge = self.challenge
        if not challenge or challenge.status not in ("waiting", "failed") or not self.tries_left:
            return self
        return self._with(replace(challenge, ready=True), "waiting", now_s)

    def started(self, rng: random.Random, now_s: float, delay_s: float) -> "RealTime":
        assert self.challenge
        challenge = replace(self.challenge, ready=False, attempt=draw(rng, now_s, delay_s))
        return replace(self._with(challenge, "running", now_s), attempted=True)

    def progressed(self, attempt: Attempt) -> "RealTime":
        assert self.challenge
        return replace(self, challenge=replace(self.challenge, attempt=attempt))

    def passed(self, rng: random.Random, now_s: float, mean_s: float | None) -> "RealTime":
        """`mean_s` is the mean time between spot checks. Waiting does not make one likelier."""
        assert self.challenge
        next_s = self.next_check_s
        if mean_s is not None:
            wait_s = min(rng.expovariate(1 / mean_s), _LATEST_SPOT_CHECK * mean_s)
            next_s = min(next_s, now_s + max(wait_s, _SOONEST_SPOT_CHECK_S))
        challenge = self._with(self.challenge, "passed", now_s).challenge
        return RealTime("passed", challenge, next_check_s=next_s, attempted=True)

    def failed(self, reason: str, now_s: float) -> "RealTime":
        """The running try has failed."""
        assert self.challenge
        failed = self._with(self.challenge, "failed", now_s, reason)
        if reason == "connection" and self.free_failures_left:
            return replace(failed, free_failures_left=self.free_failures_left - 1)
        return replace(failed.withdrawn("failed"), tries_left=self.tries_left - 1)

    def missed(self, now_s: float) -> "RealTime":
        """The spot check's time has run out. A try that is running may still win the proof back."""
        lapsed = self.withdrawn("failed")
        if self.challenge and self.challenge.status == "waiting":
            return lapsed._with(replace(self.challenge, ready=False), "failed", now_s, "missed")
        return lapsed

    def withdrawn(self, standing: Literal["none", "failed"] = "none") -> "RealTime":
        standing = "failed" if self.standing == "failed" else standing
        lost = replace(self, standing=standing, deadline_s=math.inf, next_check_s=math.inf)
        return lost.without_pass()

    def without_pass(self) -> "RealTime":
        """A backend that waits for `passed` must not find one from before a break."""
        shown = self.challenge is not None and self.challenge.status == "passed"
        return replace(self, challenge=None) if shown else self

    def _with(
        self, challenge: Challenge, status: Status, now_s: float, reason: str | None = None
    ) -> "RealTime":
        attempt = challenge.attempt if status == "running" else None
        changed = replace(challenge, status=status, at_s=now_s, reason=reason, attempt=attempt)
        return replace(self, challenge=changed)
