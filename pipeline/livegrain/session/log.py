"""The session's log: a typed entry for everything that a reviewer might ask about."""

from collections.abc import Iterator

import msgspec

from livegrain.messages import Break
from livegrain.session.events import Compared, Confirm, Event, GrantTries, IssueToken
from livegrain.session.realtime import Cause, Status
from livegrain.session.record import Flag, Session
from livegrain.session.timeline import Change


class _Entry(msgspec.Struct, frozen=True):
    at_s: float


class BreakEntry(_Entry, frozen=True, tag="break"):
    number: int
    reason: Break | None


class MatchEntry(_Entry, frozen=True, tag="match"):
    """A comparison that changed what is known. Routine matches are left out."""

    outcome: str


class ChallengeEntry(_Entry, frozen=True, tag="challenge"):
    id: str
    cause: Cause
    status: Status
    reason: str | None


class ConfirmationEntry(_Entry, frozen=True, tag="confirmation"):
    breaks: int
    overruled: bool


class TriesEntry(_Entry, frozen=True, tag="tries_granted"):
    pass


class TokenEntry(_Entry, frozen=True, tag="token_issued"):
    pass


class CameraEntry(_Entry, frozen=True, tag="camera"):
    label: str
    virtual: bool


class FlagEntry(_Entry, frozen=True, tag="flag"):
    flag: Flag


Entry = (
    Change
    | BreakEntry
    | MatchEntry
    | ChallengeEntry
    | ConfirmationEntry
    | TriesEntry
    | TokenEntry
    | CameraEntry
    | FlagEntry
)


def entries(before: Session, event: Event, after: Session, now_s: float) -> Iterator[Entry]:
    """What `event` did to the session, apart from any change of state."""
    was, identity = before.identity, after.identity
    if identity.breaks > was.breaks:
        yield BreakEntry(now_s, identity.breaks, identity.last_break)
    match event:
        case Compared(outcome="same") if identity.verified(now_s) and not was.verified(now_s):
            yield MatchEntry(now_s, "same")
        case Compared(outcome="different") if identity.mismatches == 1 != was.mismatches:
            yield MatchEntry(now_s, "different")
        case Confirm(breaks, overrule):
            yield ConfirmationEntry(now_s, breaks, overrule)
        case GrantTries():
            yield TriesEntry(now_s)
        case IssueToken():
            yield TokenEntry(now_s)
    earlier, challenge = before.realtime.challenge, after.realtime.challenge
    if challenge and (
        not earlier or (earlier.id, earlier.status) != (challenge.id, challenge.status)
    ):
        yield ChallengeEntry(
            now_s, challenge.id, challenge.cause, challenge.status, challenge.reason
        )
    if after.camera.label != before.camera.label:
        yield CameraEntry(now_s, after.camera.label, after.camera.virtual)
    for flag in after.flags:
        returned = flag == "other_faces" and after.other_faces and not before.other_faces
        if returned or flag not in before.flags:
            yield FlagEntry(now_s, flag)
