"""What a session record means at a given moment.

Every read goes through `verdict`, so a record that nobody updates turns `stale` by itself.
"""

import math

import msgspec

from livegrain.messages import Problem, State, Wants
from livegrain.session.record import Session

MAX_AGE_S = 3.0
# Evidence dated further ahead than this means that a clock has jumped, and its age is unknown.
_MAX_SKEW_S = 0.5
# Someone who comes back at the end of an excused absence still needs the first windows.
_RETURN_S = 2.5
_MAX_UNMATCHED_BURSTS = 2
_NEVER_EXCUSED = (Problem.MULTIPLE_FACES, Problem.SLOW_CAMERA, Problem.FROZEN, Problem.LOOPING)


class Verdict(msgspec.Struct, frozen=True):
    state: State
    authenticated: bool = False
    reasons: tuple[str, ...] = ()
    hint: Problem | None = None


def liveness(session: Session, now_s: float) -> Verdict:
    """The first proof: the state, leaving aside whose face it is."""
    if session.ending:
        return Verdict(State.ENDED, reasons=session.ending.reasons)
    if now_s > session.expires_s:
        return Verdict(State.ENDED, reasons=("expired",))
    if session.connection == 0:
        return Verdict(State.PENDING, reasons=("not_connected",))
    if not session.connected:
        return Verdict(State.STALE, reasons=("disconnected",))
    state = session.ledger.state
    if not _fresh(_evidence_s(session), now_s):
        if not (session.absence and _fresh(session.absence.flowing_s, now_s)):
            return Verdict(State.STALE, reasons=("no_fresh_evidence",))
        state = State.PENDING  # nothing is wrong but the picture, and that only now and then
    if problem := session.problem:
        return Verdict(problem.state, reasons=(problem.value,), hint=problem)
    reasons = {State.PENDING: ("collecting_evidence",), State.SPOOF: ("presentation_attack",)}
    return Verdict(state, reasons=reasons.get(state, ()))


def verdict(session: Session, now_s: float) -> Verdict:
    seen = liveness(session, now_s)
    if seen.state is State.ENDED:
        return seen
    if seen.state is State.LIVE and session.identity.accused:
        return Verdict(State.DIFFERENT_PERSON, reasons=("face_mismatch",))
    unproven = _realtime_lacks(session, now_s)
    if not unproven and _excused(session, seen, now_s):
        return Verdict(seen.state, True, seen.reasons, seen.hint)
    identity, reasons = session.identity, list(seen.reasons)
    if identity.last_break and identity.verified_breaks is not None and not identity.followed:
        reasons.append(identity.last_break.value)
    if seen.state is State.LIVE:
        if not identity.verified(now_s) and (session.options.match or not reasons):
            reasons.append("not_matched" if session.options.match else "not_confirmed")
        reasons += unproven
    authenticated = seen.state is State.LIVE and not reasons
    return Verdict(seen.state, authenticated, tuple(dict.fromkeys(reasons)), seen.hint)


def deadlines_s(session: Session) -> list[float]:
    """In order, every moment after which the verdict may change with no further event."""
    moments_s = [
        _evidence_s(session) + MAX_AGE_S,
        session.expires_s,
        session.identity.verified_until_s,
        session.realtime.deadline_s,
    ]
    if absence := session.absence:
        moments_s += [absence.until_s, absence.until_s + _RETURN_S]
        moments_s += [
            at_s + MAX_AGE_S for at_s in (absence.flowing_s, session.heard_s, session.voted_s or 0)
        ]
    return sorted(moments_s)


def valid_until_s(session: Session, now_s: float) -> float:
    """For a session that is authenticated now, the last moment at which it will still be."""
    return next(
        at_s
        for at_s in deadlines_s(session)
        if at_s >= now_s and not verdict(session, math.nextafter(at_s, math.inf)).authenticated
    )


def wants(session: Session, now_s: float) -> Wants:
    """What ingest should send now, beyond the crops."""
    attempt = session.realtime.attempt
    return Wants(
        context=session.ledger.in_doubt(session.rule),
        portrait=_match_due(session, now_s),
        poses=attempt is not None,
        resting=attempt is not None and attempt.reader is None,
        other_faces=session.options.policy.other_faces != "block",
        wrong_face=session.identity.mismatches > 0,
    )


def _match_due(session: Session, now_s: float) -> bool:
    identity = session.identity
    if not session.options.match:
        return False
    if attempt := session.realtime.attempt:
        return attempt.reader is not None  # whoever makes the moves must be the person
    if now_s < identity.match_due_s:
        return False
    # The first match counts only on a live face, which the third window shows at the soonest.
    return identity.matched_live or not identity.templates or len(session.ledger.recent) >= 2


def _evidence_s(session: Session) -> float:
    """When the newest frame behind the session's state arrived."""
    ledger = session.ledger
    if session.problem is None and ledger.state is not State.PENDING:
        return ledger.recent[-1].at_s
    return session.heard_s


def _fresh(at_s: float, now_s: float) -> bool:
    return at_s - _MAX_SKEW_S <= now_s <= at_s + MAX_AGE_S


def _realtime_lacks(session: Session, now_s: float) -> list[str]:
    realtime = session.realtime
    failed = realtime.standing == "failed" or now_s > realtime.deadline_s
    if session.options.challenge:
        return ["challenge_required"] if failed or realtime.standing != "passed" else []
    return ["challenge_failed"] if failed else []


def _excused(session: Session, seen: Verdict, now_s: float) -> bool:
    """True while the policy lets the person be away, or be on the way back to a full verdict."""
    absence = session.absence
    if not absence or seen.state in (State.STALE, State.SPOOF) or seen.hint in _NEVER_EXCUSED:
        return False
    # A hint comes from ingest alone, and says nothing of the workers behind it.
    working_s = absence.flowing_s if seen.hint else max(absence.flowing_s, session.heard_s)
    ballots = [vote.ballot for vote in session.ledger.recent]
    return (
        _fresh(max(working_s, session.voted_s or -math.inf), now_s)
        and now_s <= absence.until_s + (0 if seen.hint else _RETURN_S)
        and absence.unmatched_bursts <= _MAX_UNMATCHED_BURSTS
        and not session.identity.mismatches
        and False not in ballots
        and ballots.count(None) <= 1
    )
