"""Every rule that changes a session, as one pure function: `step(session, event, now_s)`.

Invariants, whatever the order or repetition of events:

- Work from an older connection or epoch changes nothing, and no vote outlives its epoch.
- The count of breaks never falls.
- An ended session never changes again, and holds no face template.
- Changes of state are numbered without gaps, and their times never go back.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from livegrain.errors import ConflictError, EndedError
from livegrain.messages import Break, Stamp, State
from livegrain.session import events, log, proofs
from livegrain.session.events import Event
from livegrain.session.identity import MATCH_LIFETIME_S
from livegrain.session.observations import observe, restart
from livegrain.session.realtime import FREE_FAILURES, TRIES
from livegrain.session.record import Absence, Ending, Refusals, Result, Session, Tokens
from livegrain.session.timeline import Change
from livegrain.session.verdict import deadlines_s, liveness, verdict
from livegrain.session.votes import VOTING_WINDOWS
from livegrain.session.windows import Ledger, Vote

# `pending` tells an attacker that a try has not worked yet, so a check allows only so much of it.
MAX_DOUBTFUL_WINDOWS = 24


class Step(NamedTuple):
    session: Session
    entries: list[log.Entry]  # what it adds to the log
    votes: list[Vote]  # that it cast


def step(session: Session, event: Event, now_s: float) -> Step:
    """Raises `ConflictError` for a request that the session's state does not allow."""
    done = Step(session, [], [])
    # A lapse is dated when it happened, not when somebody noticed.
    for deadline_s in deadlines_s(session):
        if session.shown and session.updated_s <= deadline_s < now_s:
            done = _advance(done, events.Tick(), math.nextafter(deadline_s, math.inf))
    over = done.session.ending is not None or now_s > session.expires_s
    if over and isinstance(event, events.Request):
        raise EndedError("the session has ended; create a new one")
    done = _advance(done, events.Tick() if over else event, now_s)
    if done.session == session:
        return done._replace(session=session)
    return done._replace(session=replace(done.session, updated_s=now_s))


def _advance(done: Step, event: Event, now_s: float) -> Step:
    before, entries, votes = done
    if before.ending:
        return done
    if isinstance(event, events.Observed):
        session, cast = observe(before, event, now_s)
        votes = votes + cast
    else:
        session = _apply(before, event, now_s)
    session = _conclude(session, now_s)
    entries = [*entries, *log.entries(before, event, session, now_s)]
    seen, last = verdict(session, now_s), session.shown
    content = (seen.state, seen.authenticated, seen.reasons)
    if last is None:
        change = Change(1, now_s, *content)
    elif content != (last.state, last.authenticated, last.reasons):
        change = Change(last.sequence + 1, max(now_s, last.at_s), *content)
    else:
        return Step(session, entries, votes)
    return Step(replace(session, shown=change), [*entries, change], votes)


def _apply(session: Session, event: Event, now_s: float) -> Session:
    realtime, tokens = session.realtime, session.tokens
    match event:
        case events.Recall(refusals):
            return _recall(session, refusals, now_s)
        case events.IssueToken():
            return replace(session, tokens=Tokens(tokens.issued + 1, now_s, tokens.spent))
        case events.Join(token):
            if token != tokens.issued or token == tokens.spent:
                raise ConflictError("the token has been used, or a newer one has been issued")
            return replace(session, tokens=replace(tokens, spent=token))
        case events.Connect(model, rule):
            breaks = session.identity.breaks + (session.connection > 0)
            stamp = Stamp(session.id, session.connection + 1, 0, now_s, breaks, Break.RECONNECTED)
            rule = rule.at(session.options.policy.strictness)
            return restart(replace(session, model=model, rule=rule), stamp, now_s)
        case events.Leave(connection) if connection == session.connection:
            session = proofs.fail_attempt(session, "connection", now_s)
            return replace(session, connected=False, problem=None, ledger=Ledger())
        case events.Flowing(connection, at_s) if connection == session.connection:
            if not (absence := session.absence) or at_s <= absence.flowing_s:
                return session
            return replace(session, absence=replace(absence, flowing_s=at_s))
        case events.Stalled(connection) if connection == session.connection and realtime.attempt:
            stalled = replace(realtime.attempt, stalled=True)
            return replace(session, realtime=realtime.progressed(stalled))
        case events.Describe(camera):
            return proofs.describe_camera(session, camera, now_s)
        case events.Ready():
            return replace(session, realtime=realtime.readied(now_s))
        case events.Confirm(breaks, overrule):
            return _confirm(session, breaks, overrule, now_s)
        case events.RequestChallenge():
            _require_live(session, now_s)
            return proofs.request_challenge(session, now_s)
        case events.GrantTries():
            granted = replace(realtime, tries_left=TRIES, free_failures_left=FREE_FAILURES)
            return replace(session, realtime=granted)
        case events.End():
            return _end(session, now_s, ("closed",))
    return session


def _require_live(session: Session, now_s: float) -> None:
    state = liveness(session, now_s).state
    if state is not State.LIVE:
        raise ConflictError(f"the state is {state}; try again when it is live")


def _confirm(session: Session, breaks: int, overrule: bool, now_s: float) -> Session:
    _require_live(session, now_s)
    identity, realtime = session.identity, session.realtime
    if breaks != identity.breaks:
        raise ConflictError(f"the latest break is {identity.breaks}, not {breaks}")
    if not session.options.match:
        identity = identity.vouched_for()
    elif overrule or (identity.matched_live and not identity.mismatches):
        identity = replace(identity.overruled() if overrule else identity, decided_s=now_s)
        identity = identity.vouched_for(now_s + MATCH_LIFETIME_S)
    else:
        found = "does not match" if identity.mismatches else "has not been matched yet"
        raise ConflictError(f"the face {found}; to vouch for it all the same, send overrule: true")
    if not session.options.challenge and realtime.standing == "failed":
        unanswered = realtime.challenge and realtime.challenge.status != "failed"
        challenge = realtime.challenge if unanswered else None
        realtime = replace(realtime, standing="none", challenge=challenge)
    return replace(session, identity=identity, realtime=realtime)


def _recall(session: Session, remembered: Refusals, now_s: float) -> Session:
    """Makes each lost refusal again. What answered it may have been lost too, and must recur."""
    stored = session.refusals
    if remembered.identity_s > stored.identity_s:
        session = replace(session, identity=session.identity.unverified(), absence=None)
    if remembered.realtime_s > stored.realtime_s:
        session = replace(session, realtime=session.realtime.withdrawn("failed"))
    session = replace(session, refusals=stored.merged(remembered))
    return _end(session, now_s, ("closed",)) if remembered.ended_s > stored.ended_s else session


def _end(
    session: Session, now_s: float, reasons: tuple[str, ...], result: Result = "inconclusive"
) -> Session:
    session = proofs.fail_attempt(session, "ended", now_s)
    check = session.options.mode == "check"
    # A check that was attempted and not passed is a failure, or leaving early would hide one.
    uncounted = session.voted_s is not None and not session.failures_s
    if check and (result == "spoof" or (result != "live" and uncounted)):
        session = proofs.count_failure(session, now_s)
    return replace(
        session,
        ending=Ending(now_s, reasons, result if check else None),
        refusals=replace(session.refusals, ended_s=now_s),
        identity=replace(session.identity, templates=()),
        connected=False,
        absence=None,
    )


def _conclude(session: Session, now_s: float) -> Session:
    """Applies what follows from the session's state and the time, with no event."""
    check = session.options.mode == "check"
    if session.ending:
        return session
    if now_s > session.expires_s:
        last = session.shown.reasons if session.shown and check else ()
        return _end(session, now_s, ("expired", *last))
    session = proofs.keep_realtime(session, now_s)
    return _conclude_check(session, now_s) if check else _conclude_continuous(session, now_s)


def _conclude_check(session: Session, now_s: float) -> Session:
    if session.ledger.state is State.SPOOF:
        return _end(session, now_s, ("presentation_attack",), "spoof")
    recent = session.ledger.recent
    settled = len(recent) == VOTING_WINDOWS and recent[-1].live
    if settled and not session.realtime.spot_check_due and verdict(session, now_s).authenticated:
        return _end(session, now_s, ("check_passed",), "live")
    if session.identity.accused:
        return _end(session, now_s, ("face_mismatch",))
    if not session.realtime.tries_left:
        return _end(session, now_s, ("challenge_failed",))
    if session.doubtful_windows > MAX_DOUBTFUL_WINDOWS:
        return _end(session, now_s, ("too_much_doubt",))
    return session


def _conclude_continuous(session: Session, now_s: float) -> Session:
    seen, policy = verdict(session, now_s), session.options.policy
    if seen.state in (State.SPOOF, State.DIFFERENT_PERSON) and not session.caught:
        session = replace(proofs.count_failure(session, now_s), caught=True)
    if not (seen.authenticated and policy.excuses_absence):
        return replace(session, absence=None) if session.absence else session
    # A glance up from the page is too short for a majority, but it ends that absence.
    recent = session.ledger.recent
    present = seen.state is State.LIVE or (recent and all(vote.live for vote in recent))
    if present and session.identity.verified(now_s):
        until_s = recent[-1].at_s + policy.away_s
        flowing_s = session.absence.flowing_s if session.absence else -math.inf
        return replace(session, absence=Absence(until_s, flowing_s))
    return session
