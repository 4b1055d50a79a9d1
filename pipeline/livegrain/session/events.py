"""What can happen to a session. `rules.step` takes one of these at a time."""

import msgspec

from livegrain.messages import FaceStatus, MatchOutcome, Poses, Stamp
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence


class Tick(msgspec.Struct, frozen=True):
    """Nothing but time has passed."""


class Join(msgspec.Struct, frozen=True):
    """A browser spends its token."""


class Connect(msgspec.Struct, frozen=True):
    """A peer's offer is accepted, in place of any earlier one, by workers with this model."""

    model: str
    rule: VoteRule


class Leave(msgspec.Struct, frozen=True):
    connection: int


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


Observed = FaceStatus | Evidence | Poses | Enrol | Compared
Event = Observed | Tick | Join | Connect | Leave | Confirm | StartChallenge | End
