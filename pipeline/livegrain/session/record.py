"""The session record: all that is known of a session now. Its past is in the log."""

import math
from typing import Literal

import msgspec

from livegrain.messages import Problem, Stamp, Stored
from livegrain.session.identity import Identity
from livegrain.session.policy import Policy
from livegrain.session.realtime import RealTime
from livegrain.session.timeline import Change
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Ledger

# Raise it whenever a field's meaning changes. A worker reads no record of another version.
RECORD_VERSION = 2

Mode = Literal["check", "continuous"]
MatchSource = Literal["first_face", "reference"]
Result = Literal["live", "spoof", "inconclusive"]
Assurance = Literal["challenged", "passive"]
Flag = Literal["other_faces", "virtual_camera"]


class Options(Stored, frozen=True):
    """What the backend asked for, with its defaults filled in."""

    mode: Mode = "continuous"
    reference: str | None = None
    origin: str | None = None
    nonce: str | None = None
    match: MatchSource | None = None
    challenge: bool = False
    policy: Policy = Policy()
    keep_best_frame_s: float | None = None
    demo: bool = False

    @property
    def assurance(self) -> Assurance:
        return "challenged" if self.challenge else "passive"


class Tokens(Stored, frozen=True):
    """Browser tokens are numbered from 1. Only the newest can be used, and only once."""

    issued: int = 1
    issued_s: float | None = None  # None for the one that came with the session
    spent: int = 0  # the page that spent this one holds the session


class Camera(Stored, frozen=True):
    """What the page says of its camera. It may be lying."""

    label: str = ""
    virtual: bool = False
    delay_s: float = 0.0  # a round trip between the page and the server


class Absence(Stored, frozen=True):
    """How long the policy would excuse the person, who was authenticated a moment ago."""

    until_s: float
    flowing_s: float = -math.inf  # video last arrived, with every stage at work
    unmatched_bursts: int = 0  # of a face that has come back


class Refusals(Stored, frozen=True):
    """When each kind of refusal was last made. A process that has seen one remembers it, so that
    it can tell if a failover has lost the write."""

    identity_s: float = -math.inf
    realtime_s: float = -math.inf
    ended_s: float = -math.inf

    def merged(self, other: "Refusals") -> "Refusals":
        return Refusals(*map(max, msgspec.structs.astuple(self), msgspec.structs.astuple(other)))


class Ending(Stored, frozen=True):
    at_s: float
    reasons: tuple[str, ...]
    result: Result | None


class Session(Stored, frozen=True):
    id: str
    model: str
    rule: VoteRule
    created_s: float
    expires_s: float
    options: Options = Options()
    seed: str = ""  # a secret, from which challenges and spot checks are drawn
    tokens: Tokens = Tokens()
    updated_s: float = -math.inf  # when the record last changed

    connection: int = 0  # 0 until the first
    epoch: int = 0
    cuts: int = 0  # of this connection, as `Stamp` counts them
    connected: bool = False
    heard_s: float = 0.0  # the newest observation of this connection that reached the record
    problem: Problem | None = None
    other_faces: bool = False  # in view now
    camera: Camera = Camera()

    ledger: Ledger = msgspec.field(default_factory=Ledger)
    voted_s: float | None = None  # the newest window of any epoch
    doubtful_windows: int = 0  # of a check: those of any epoch that were not live, and mismatches
    identity: Identity = Identity()
    realtime: RealTime = RealTime()
    absence: Absence | None = None

    flags: tuple[Flag, ...] = ()
    caught: bool = False  # it has shown `spoof` or `different_person`
    failures_s: tuple[float, ...] = ()  # the latest, which count against the caller's reference
    refusals: Refusals = Refusals()
    ending: Ending | None = None
    shown: Change | None = None  # the newest entry of the timeline

    @property
    def end_s(self) -> float:
        """When it ended, or else when it will expire."""
        return self.ending.at_s if self.ending else self.expires_s

    @property
    def challenging(self) -> bool:
        return self.realtime.attempt is not None

    def stamp(self, now_s: float) -> Stamp:
        """Where the observations of the current connection start counting."""
        identity = self.identity
        return Stamp(
            self.id, self.connection, self.epoch, now_s, identity.breaks, identity.last_break
        )
