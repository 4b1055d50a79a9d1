"""What a session record means at a given moment.

Every read goes through `verdict`, so a record that nobody updates turns `stale` by itself.
"""

import msgspec

from livegrain.messages import Problem, State, Wants
from livegrain.session.record import Session

MAX_AGE_S = 3.0
# Evidence dated further ahead than this means that a clock has jumped, and its age is unknown.
_MAX_SKEW_S = 0.5


class Verdict(msgspec.Struct, frozen=True):
    state: State
    authenticated: bool = False
    reasons: tuple[str, ...] = ()
    hint: Problem | None = None


def evidence_s(session: Session) -> float:
    """When the newest frame behind the session's state arrived."""
    ledger = session.ledger
    if session.problem is None and ledger.state is not State.PENDING:
        return ledger.recent[-1].at_s
    return session.heard_s


def valid_until_s(session: Session) -> float:
    """The last moment at which the session's state holds with no further evidence."""
    return min(evidence_s(session) + MAX_AGE_S, session.expires_s)


def liveness(session: Session, now_s: float) -> Verdict:
    """The state, leaving aside whose face it is."""
    if session.ending:
        return Verdict(State.ENDED, reasons=session.ending.reasons)
    if now_s > session.expires_s:
        return Verdict(State.ENDED, reasons=("expired",))
    if session.connection == 0:
        return Verdict(State.PENDING, reasons=("not_connected",))
    if not session.connected:
        return Verdict(State.STALE, reasons=("disconnected",))
    if not evidence_s(session) - _MAX_SKEW_S <= now_s <= valid_until_s(session):
        return Verdict(State.STALE, reasons=("no_fresh_evidence",))
    if problem := session.problem:
        return Verdict(problem.state, reasons=(problem.value,), hint=problem)
    state = session.ledger.state
    reasons = {State.PENDING: ("collecting_evidence",), State.SPOOF: ("presentation_attack",)}
    return Verdict(state, reasons=reasons.get(state, ()))


def verdict(session: Session, now_s: float) -> Verdict:
    seen = liveness(session, now_s)
    identity, options = session.identity, session.options
    if seen.state is State.ENDED:
        return seen
    if seen.state is State.LIVE and identity.mismatch:
        return Verdict(State.DIFFERENT_PERSON, reasons=("face_mismatch",))
    reasons = list(seen.reasons)
    lost = identity.verified_breaks is not None and not identity.known
    if lost or (options.match and identity.enrolment_missed):
        reasons.append(identity.last_break.value if identity.last_break else "break")
    if seen.state is State.LIVE:
        if options.match and not identity.known:
            reasons.append("not_matched")
        if options.challenge and not session.challenge_passed:
            reasons.append("challenge_required")
        elif session.challenge_owed:
            reasons.append("challenge_failed")
    authenticated = seen.state is State.LIVE and identity.known and not reasons
    return Verdict(seen.state, authenticated, tuple(dict.fromkeys(reasons)), seen.hint)


def wants(session: Session, now_s: float) -> Wants:
    """The costly extras that ingest should send now."""
    return Wants(
        context=session.ledger.in_doubt(session.rule),
        portrait=session.options.match is not None
        and session.ledger.state is State.LIVE
        and session.identity.match_due(now_s),
        poses=session.challenging,
    )
