"""What can happen to a session. `rules.step` takes one of these at a time."""

import msgspec

from livegrain.messages import FaceStatus, MatchOutcome, Poses, Stamp
from livegrain.session.record import Camera, Refusals
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence


class Tick(msgspec.Struct, frozen=True):
    """Nothing but time has passed."""


class Recall(msgspec.Struct, frozen=True):
    """The refusals that a process has seen. Any that the record lacks was a lost write."""

    refusals: Refusals


class Join(msgspec.Struct, frozen=True):
    """A browser spends the token with this number."""

    token: int = 1


class Connect(msgspec.Struct, frozen=True):
    """A peer's offer is accepted, in place of any earlier one, by workers with this model."""

    model: str
    rule: VoteRule


class Leave(msgspec.Struct, frozen=True):
    connection: int


class Describe(msgspec.Struct, frozen=True):
    """The page says which camera it uses."""

    camera: Camera


class Ready(msgspec.Struct, frozen=True):
    """The person is ready for the challenge that is waiting, or for another try."""


class Flowing(msgspec.Struct, frozen=True):
    """Video arrived at `at_s`, and every stage was at work, though there was no face to judge."""

    connection: int
    at_s: float


class Stalled(msgspec.Struct, frozen=True):
    """The video paused during a challenge."""

    connection: int


class Enrol(msgspec.Struct, frozen=True):
    """A face to match later ones against."""

    stamp: Stamp
    template: bytes


class Compared(msgspec.Struct, frozen=True):
    stamp: Stamp
    outcome: MatchOutcome
    view: bytes | None = None  # the face's template, if it matched and shows something new


class Confirm(msgspec.Struct, frozen=True):
    """The backend vouches for the person seen since break number `breaks`."""

    breaks: int
    overrule: bool = False  # even against the matcher


class RequestChallenge(msgspec.Struct, frozen=True):
    """The backend asks for a spot check now."""


class GrantTries(msgspec.Struct, frozen=True):
    """The backend gives the person a full set of tries again."""


class IssueToken(msgspec.Struct, frozen=True):
    """The backend asks for another browser token."""


class End(msgspec.Struct, frozen=True):
    """The backend closes the session."""


Observed = FaceStatus | Evidence | Poses | Enrol | Compared
# These are refused with an error once the session has ended. The others are ignored.
Request = Join | Connect | Ready | Confirm | RequestChallenge | GrantTries | IssueToken
Event = Observed | Request | Tick | Recall | Leave | Describe | Flowing | Stalled | End
