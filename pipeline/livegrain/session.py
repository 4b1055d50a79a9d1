"""The session record, and the events that change it. The rules are in `rules` and `verdict`."""

from typing import Literal

import msgspec

from livegrain.challenge import Challenge
from livegrain.identity import Identity
from livegrain.messages import MatchOutcome, Poses, Problem, Sighting, Stamp
from livegrain.timeline import Change
from livegrain.voting import VoteRule
from livegrain.windows import Evidence, Ledger, Vote

Mode = Literal["check", "continuous"]
Matching = Literal["first_face", "reference"]
Result = Literal["live", "spoof", "inconclusive"]

CHALLENGE_TRIES = 3


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the backend asked for."""

    mode: Mode = "continuous"
    reference: str | None = None
    origin: str | None = None
    nonce: str | None = None
    match: Matching | None = None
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
    link: int = 0  # 0 until the first connection
    epoch: int = 0
    connected: bool = False
    heard_s: float = 0.0  # the newest observation of this link that reached the record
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
        return Stamp(self.id, self.link, self.epoch, now_s, identity.breaks, identity.last_break)


class Tick(msgspec.Struct, frozen=True):
    """Nothing but time has passed."""


class Join(msgspec.Struct, frozen=True):
    """A browser spends its token."""


class Connect(msgspec.Struct, frozen=True):
    """A peer's offer is accepted, in place of any earlier one, by workers with this model."""

    model: str
    rule: VoteRule


class Leave(msgspec.Struct, frozen=True):
    link: int


class Enrol(msgspec.Struct, frozen=True):
    """A face to match later ones against, if it is the first live one."""

    stamp: Stamp
    template: bytes


class Compared(msgspec.Struct, frozen=True):
    stamp: Stamp
    outcome: MatchOutcome


class Confirm(msgspec.Struct, frozen=True):
    """The backend vouches for the person seen since break number `breaks`."""

    breaks: int


class StartChallenge(msgspec.Struct, frozen=True):
    seed: int


class End(msgspec.Struct, frozen=True):
    """The backend closes the session."""


Observed = Sighting | Evidence | Poses | Enrol | Compared
Event = Observed | Tick | Join | Connect | Leave | Confirm | StartChallenge | End
