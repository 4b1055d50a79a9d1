"""The session record: all that is known of a session now."""

from typing import Literal

import msgspec

from livegrain.messages import Problem, Stamp
from livegrain.session.challenge import Challenge
from livegrain.session.identity import Identity
from livegrain.session.timeline import Change
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Ledger, Vote

Mode = Literal["check", "continuous"]
MatchSource = Literal["first_face", "reference"]
Result = Literal["live", "spoof", "inconclusive"]

CHALLENGE_TRIES = 3


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the backend asked for."""

    mode: Mode = "continuous"
    reference: str | None = None
    origin: str | None = None
    nonce: str | None = None
    match: MatchSource | None = None
    challenge: bool = False
    keep_best_frame_s: float | None = None
    demo: bool = False


class Ending(msgspec.Struct, frozen=True):
    at_s: float
    reasons: tuple[str, ...]
    result: Result | None


class Session(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    model: str
    rule: VoteRule
    created_s: float
    expires_s: float
    options: Options = Options()
    joined: bool = False  # the single-use browser token is spent
    connection: int = 0  # 0 until the first connection
    epoch: int = 0
    connected: bool = False
    heard_s: float = 0.0  # the newest observation of this connection that reached the record
    problem: Problem | None = None
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    identity: Identity = Identity()
    challenge: Challenge | None = None
    challenge_s: float = 0.0  # when its status last changed
    challenge_failures: int = 0
    challenge_owed: bool = False  # one has failed, and nothing has answered for it since
    failed: bool = False  # counts once against the caller's reference
    ending: Ending | None = None
    shown: Change | None = None  # the newest entry of the timeline
    history: tuple[Vote, ...] = ()  # recent votes of every epoch, for review only

    @property
    def end_s(self) -> float:
        """When it ended, or else when it will expire."""
        return self.ending.at_s if self.ending else self.expires_s

    @property
    def challenging(self) -> bool:
        return self.challenge is not None and self.challenge.status == "running"

    @property
    def challenge_passed(self) -> bool:
        return self.challenge is not None and self.challenge.status == "passed"

    @property
    def challenge_tries_left(self) -> int:
        return CHALLENGE_TRIES - self.challenge_failures

    def stamp(self, now_s: float) -> Stamp:
        """Where the observations of the current connection start counting."""
        identity = self.identity
        return Stamp(
            self.id, self.connection, self.epoch, now_s, identity.breaks, identity.last_break
        )
