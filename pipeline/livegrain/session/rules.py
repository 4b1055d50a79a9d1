"""Every rule that changes a session, as one pure function: `step(session, event, now_s)`.

Invariants, whatever the order or repetition of events:

- Work from an older connection or epoch changes nothing, and no vote outlives its epoch.
- The count of breaks never falls.
- An ended session never changes again, and holds no face template.
- The changes returned are numbered without gaps, and their times never go back.
"""

import math
import random

from msgspec.structs import replace

from livegrain.errors import ConflictError, EndedError
from livegrain.messages import Break, FaceStatus, Poses, Stamp, State
from livegrain.session import challenge as challenges
from livegrain.session.events import (
    Compared,
    Confirm,
    Connect,
    End,
    Enrol,
    Event,
    Join,
    Leave,
    Observed,
    StartChallenge,
    Tick,
)
from livegrain.session.record import Ending, Result, Session
from livegrain.session.timeline import Change
from livegrain.session.verdict import MAX_AGE_S, liveness, valid_until_s, verdict
from livegrain.session.votes import VOTING_WINDOWS
from livegrain.session.windows import Evidence, Ledger

HISTORY_VOTES = 120
_CHALLENGE_PAUSE_S = 2.0


def step(session: Session, event: Event, now_s: float) -> tuple[Session, list[Change]]:
    """The session after `event`, and what that adds to its timeline.

    Raises `ConflictError` for a request that the session's state does not allow.
    """
    changes: list[Change] = []
    # A lapse is dated when it happened, not when somebody noticed.
    for deadline_s in (valid_until_s(session), session.expires_s):
        if session.shown and session.shown.at_s <= deadline_s < now_s:
            session = _settle(session, math.nextafter(deadline_s, math.inf), changes)
    if session.ending is None and now_s <= session.expires_s:
        session = _apply(session, event, now_s)
    elif isinstance(event, Join | Connect | Confirm | StartChallenge):
        raise EndedError("the session has ended; create a new one")
    return _settle(session, now_s, changes), changes


def challenge_due(session: Session, now_s: float) -> bool:
    """True when a session that was created with a challenge is ready for a try."""
    return (
        session.options.challenge
        and not (session.challenging or session.challenge_passed)
        and session.challenge_tries_left > 0
        and now_s - session.challenge_s >= _CHALLENGE_PAUSE_S
        and verdict(session, now_s).state is State.LIVE
        and (session.identity.known or not session.options.match)
    )


def _apply(session: Session, event: Event, now_s: float) -> Session:
    match event:
        case Tick():
            return session
        case Join():
            if session.joined:
                raise ConflictError("the token has been used")
            return replace(session, joined=True)
        case Connect(model, rule):
            breaks = session.identity.breaks + (session.connection > 0)
            stamp = Stamp(session.id, session.connection + 1, 0, now_s, breaks, Break.RECONNECTED)
            return _restart(replace(session, model=model, rule=rule), stamp)
        case Leave(connection):
            if connection != session.connection:
                return session
            return replace(session, connected=False, problem=None, ledger=Ledger())
        case Confirm(breaks):
            return _confirm(session, breaks, now_s)
        case StartChallenge(seed):
            _require_live(session, now_s)
            if session.challenging:
                raise ConflictError("a challenge is already running")
            if session.challenge_tries_left <= 0:
                raise ConflictError("the session has no challenge tries left")
            drawn = challenges.draw(random.Random(seed), now_s)
            return replace(session, challenge=drawn, challenge_s=now_s)
        case End():
            return _end(session, now_s, ("closed",))
        case _:
            return _observe(session, event, now_s)


def _require_live(session: Session, now_s: float) -> None:
    state = verdict(session, now_s).state
    if state is not State.LIVE:
        raise ConflictError(f"the state is {state}; try again when it is live")


def _confirm(session: Session, breaks: int, now_s: float) -> Session:
    _require_live(session, now_s)
    identity = session.identity
    if breaks != identity.breaks:
        raise ConflictError(f"the latest break is {identity.breaks}, not {breaks}")
    if session.options.match and identity.enrolment_missed:
        return replace(session, identity=replace(identity, first_live_breaks=breaks))
    if session.options.match and not identity.ever_matched:
        raise ConflictError("the face has not been matched yet")
    return replace(session, identity=identity.vouched_for(), challenge_owed=False)


def _restart(session: Session, stamp: Stamp) -> Session:
    """Begins the stamp's epoch, with no votes."""
    identity = session.identity.with_breaks(stamp.breaks, stamp.last_break)
    if identity is not session.identity:
        session = _void_challenge(session, "break", stamp.at_s)
        if session.options.mode == "check" and identity.template is None:
            # A check vouches only for the face that finishes it, so it can simply start again.
            identity = replace(identity, verified_breaks=None, first_live_breaks=None)
    return replace(
        session,
        connection=stamp.connection,
        epoch=stamp.epoch,
        connected=True,
        heard_s=stamp.at_s,
        problem=None,
        ledger=Ledger(),
        identity=identity,
    )


def _observe(session: Session, event: Observed, now_s: float) -> Session:
    stamp = event.stamp
    current = (session.connection, session.epoch)
    gone = stamp.connection == session.connection and not session.connected
    if stamp.session != session.id or gone or (stamp.connection, stamp.epoch) < current:
        return session
    if (stamp.connection, stamp.epoch) > current or stamp.breaks > session.identity.breaks:
        session = _restart(session, stamp)
    newest = stamp.at_s >= session.heard_s
    live = liveness(session, now_s).state is State.LIVE
    identity = session.identity
    match event:
        case FaceStatus(problem=problem) if newest:
            return replace(session, problem=problem, heard_s=stamp.at_s)
        case Evidence():
            if stamp.at_s > session.heard_s:
                session = replace(session, problem=None, heard_s=stamp.at_s)
            return _count(session, event)
        case Poses(poses=poses) if session.challenge and session.challenging:
            advanced = challenges.advance(session.challenge, poses, now_s)
            if advanced.status == "passed" and not live:
                return session  # the last step waits, within its time, for a live verdict
            return _with_challenge(session, advanced, now_s)
        case Enrol(template=template) if live and identity.template is None:
            if not identity.enrolment_missed:
                identity = replace(identity, template=template).compared("same", stamp.at_s)
        # A match vouches only for a face that is live: a photo of the person matches too.
        case Compared(outcome=outcome) if live or outcome == "different":
            identity = identity.compared(outcome, stamp.at_s)
    return replace(session, identity=identity)


def _count(session: Session, evidence: Evidence) -> Session:
    ledger, votes = session.ledger.add(evidence, session.rule)
    identity = session.identity
    if votes and identity.verified_breaks is None and not session.options.match:
        identity = identity.vouched_for()  # the first face that is judged is the one who started
    if identity.first_live_breaks is None and ledger.state is State.LIVE:
        identity = replace(identity, first_live_breaks=identity.breaks)
    history = (*session.history, *votes)[-HISTORY_VOTES:]
    return replace(session, ledger=ledger, identity=identity, history=history)


def _with_challenge(session: Session, challenge: challenges.Challenge, now_s: float) -> Session:
    """Stores the outcome so far of the challenge that was running."""
    if challenge.status == "running":
        return replace(session, challenge=challenge)
    failed = challenge.status == "failed"
    return replace(
        session,
        challenge=challenge,
        challenge_s=now_s,
        challenge_failures=session.challenge_failures + failed,
        challenge_owed=failed,
    )


def _void_challenge(session: Session, reason: str, now_s: float) -> Session:
    """Whoever passed or began the challenge may not be the session's person."""
    if session.challenge and session.challenging:
        return _with_challenge(session, challenges.fail(session.challenge, reason), now_s)
    return replace(session, challenge=None) if session.challenge_passed else session


def _end(
    session: Session, now_s: float, reasons: tuple[str, ...], result: Result = "inconclusive"
) -> Session:
    check = session.options.mode == "check"
    if session.challenge and session.challenging:
        session = _with_challenge(session, challenges.fail(session.challenge, "ended"), now_s)
    return replace(
        session,
        ending=Ending(now_s, reasons, result if check else None),
        identity=replace(session.identity, template=None),
        connected=False,
        # A check that was attempted and not passed is a failure, or leaving early would hide one.
        failed=result != "live" and bool(session.history) if check else session.failed,
    )


def _conclude(session: Session, now_s: float) -> Session:
    """Applies what follows from the session's state and the time, with no event."""
    if now_s > session.expires_s:
        last = session.shown.reasons if session.shown and session.options.mode == "check" else ()
        return _end(session, now_s, ("expired", *last))
    if session.identity.mismatch:
        session = _void_challenge(session, "face_mismatch", now_s)
    if session.challenge and session.challenging:
        if session.ledger.state is State.SPOOF:
            challenge = challenges.fail(session.challenge, "spoof")
        elif now_s - max(vote.at_s for vote in session.history) > MAX_AGE_S:
            # Poses pass the queues, so they can go on arriving while nothing looks for a spoof.
            challenge = challenges.fail(session.challenge, "no_fresh_evidence")
        else:
            challenge = challenges.advance(session.challenge, (), now_s)
        session = _with_challenge(session, challenge, now_s)
    seen = verdict(session, now_s)
    if session.options.mode == "continuous":
        caught = seen.state in (State.SPOOF, State.DIFFERENT_PERSON)
        return replace(session, failed=True) if caught else session
    if len(session.ledger.recent) == VOTING_WINDOWS:
        if seen.state is State.SPOOF:
            return _end(session, now_s, seen.reasons, "spoof")
        if seen.authenticated and not session.challenging:
            return _end(session, now_s, ("check_passed",), "live")
    if session.challenge_tries_left <= 0:
        return _end(session, now_s, ("challenge_failed",))
    return session


def _settle(session: Session, now_s: float, changes: list[Change]) -> Session:
    """Adds to `changes` if the verdict at `now_s` is not the one last shown."""
    if session.ending is None:
        session = _conclude(session, now_s)
    seen, last = verdict(session, now_s), session.shown
    content = (seen.state, seen.authenticated, seen.reasons)
    if last is None:
        change = Change(1, now_s, *content)
    elif content != (last.state, last.authenticated, last.reasons):
        change = Change(last.sequence + 1, max(now_s, last.at_s), *content)
    else:
        return session
    changes.append(change)
    return replace(session, shown=change)
