"""The rules by which a session gains, keeps and loses its proofs of identity and of real time."""

import random
from collections.abc import Sequence

from msgspec.structs import replace

from livegrain.errors import ConflictError
from livegrain.messages import Pose, State
from livegrain.session.challenge import Attempt, advance
from livegrain.session.realtime import RealTime
from livegrain.session.record import Camera, Flag, Session
from livegrain.session.verdict import MAX_AGE_S, liveness

_MATCH_WITHIN_S = 1.5  # of the last move
_KEPT_FAILURES = 8  # they are counted within seconds, so only the latest can still be owed


def keep_realtime(session: Session, now_s: float) -> Session:
    """What the time alone does: it fails a try, brings a spot check, or starts the next try."""
    if session.challenging:
        session = follow_poses(session, (), now_s)
    # Poses pass the queues, so they can go on arriving while nothing looks for a spoof.
    if session.challenging and not _is_scored(session, now_s):
        session = fail_attempt(session, _obstacle(session, now_s), now_s)
    realtime = session.realtime
    if now_s > realtime.deadline_s:
        realtime = realtime.missed(now_s)
    elif now_s >= realtime.next_check_s and realtime.standing == "passed":
        realtime = realtime.spot_checked("random", _rng(session, now_s), now_s)
    unproven = session.options.challenge and realtime.standing != "passed"
    if unproven and not realtime.challenge and _can_answer(session, now_s):
        realtime = realtime.opened("first", _rng(session, now_s), now_s)
    if realtime.challenge and realtime.challenge.ready and _can_answer(session, now_s):
        realtime = realtime.started(_rng(session, now_s, "moves"), now_s, session.camera.delay_s)
    return session if realtime is session.realtime else replace(session, realtime=realtime)


def follow_poses(session: Session, poses: Sequence[Pose], now_s: float) -> Session:
    realtime = session.realtime
    if not realtime.attempt:
        return session
    attempt = advance(realtime.attempt, poses, now_s)
    session = replace(session, realtime=realtime.progressed(attempt))
    if attempt.outcome == "passed" and not _made_by_the_person(session, attempt):
        assert attempt.reader
        if now_s - attempt.reader.latest.at_s <= _MATCH_WITHIN_S:
            return session
        return fail_attempt(session, "face_mismatch", now_s)
    if attempt.outcome == "passed":
        options, rng = session.options, _rng(session, now_s)
        mean_s = options.policy.spot_check_s if options.challenge else None
        passed = realtime.passed(rng, now_s, mean_s)
        if options.challenge and session.camera.virtual and realtime.standing == "none":
            passed = passed.checked_early(rng, now_s)
        return replace(session, realtime=passed)
    if attempt.outcome:
        unseen = attempt.outcome == "unseen"
        return fail_attempt(
            session, _obstacle(session, now_s) if unseen else attempt.outcome, now_s
        )
    return session


def _made_by_the_person(session: Session, attempt: Attempt) -> bool:
    """A match from before the moves is not enough: a dissolve can change faces with no break."""
    identity = session.identity
    matched = identity.decided_s >= attempt.moved_s and not identity.mismatches
    return matched or not session.options.match


def fail_attempt(session: Session, reason: str, now_s: float) -> Session:
    """Does nothing unless a try is running."""
    if not (attempt := session.realtime.attempt):
        return session
    if attempt.stalled and reason in ("too_slow", "too_early", "wrong_move", "break"):
        reason = "connection"
    # Even a failure that costs no try has shown its moves, and new sessions would show more.
    shown = attempt.done > 0 or attempt.prompt(now_s).action != "hold"
    if shown or reason not in ("connection", "ended"):
        session = count_failure(session, now_s)
    return _refuse(session, session.realtime.failed(reason, now_s), now_s)


def request_challenge(session: Session, now_s: float) -> Session:
    """A challenge that is still to be answered serves for this request too."""
    if not session.realtime.tries_left:
        raise ConflictError("the session has no challenge tries left; grant more")
    due = session.realtime.spot_checked("requested", _rng(session, now_s), now_s)
    return _refuse(session, due, now_s)


def source_changed(session: Session, reason: str, now_s: float) -> Session:
    """The video may now come from somewhere else. `reason` is what a running try fails with."""
    if session.options.mode == "check":
        return withdraw_realtime(session, reason, now_s)
    session = fail_attempt(session, reason, now_s)
    realtime = session.realtime
    if not (session.options.challenge and realtime.standing == "passed") or realtime.spot_check_due:
        return session
    return _refuse(session, realtime.spot_checked("source", _rng(session, now_s), now_s), now_s)


def face_changed(session: Session, now_s: float) -> Session:
    """After a break, whoever made the moves may not be the person now in view."""
    if session.options.mode == "check":
        return withdraw_realtime(session, "break", now_s)
    session = fail_attempt(session, "break", now_s)
    return replace(session, realtime=session.realtime.without_pass())


def withdraw_realtime(session: Session, reason: str, now_s: float) -> Session:
    session = fail_attempt(session, reason, now_s)
    if session.realtime.standing != "passed":
        return session
    if not session.options.challenge:
        return replace(session, realtime=session.realtime.without_pass())
    return _refuse(session, session.realtime.withdrawn(), now_s)


def withdraw_identity(session: Session, now_s: float) -> Session:
    session = fail_attempt(session, "face_mismatch", now_s)
    return replace(
        session,
        identity=session.identity.unverified(),
        realtime=session.realtime.without_pass(),
        refusals=replace(session.refusals, identity_s=now_s),
    )


def describe_camera(session: Session, camera: Camera, now_s: float) -> Session:
    """The page can lie, so what it says brings a flag and an early spot check, and no verdict."""
    realtime = session.realtime
    if camera.virtual and "virtual_camera" not in session.flags:
        session = flag(session, "virtual_camera")
        if session.options.challenge and realtime.standing == "passed":
            realtime = realtime.checked_early(_rng(session, now_s), now_s)
    return replace(session, camera=camera, realtime=realtime)


def flag(session: Session, name: Flag) -> Session:
    return session if name in session.flags else replace(session, flags=(*session.flags, name))


def count_failure(session: Session, now_s: float) -> Session:
    if now_s in session.failures_s:
        return session
    return replace(session, failures_s=(*session.failures_s, now_s)[-_KEPT_FAILURES:])


def _refuse(session: Session, realtime: RealTime, now_s: float) -> Session:
    return replace(session, realtime=realtime, refusals=replace(session.refusals, realtime_s=now_s))


def _can_answer(session: Session, now_s: float) -> bool:
    options = session.options
    known = session.identity.verified(now_s) or not (options.challenge or options.match)
    return known and liveness(session, now_s).state is State.LIVE


def _obstacle(session: Session, now_s: float) -> str:
    """Why the person's moves could not be seen."""
    if session.problem:
        return session.problem.value
    # With windows still coming, it was a turn that never showed depth.
    return "too_slow" if _is_scored(session, now_s) else "connection"


def _is_scored(session: Session, now_s: float) -> bool:
    return now_s - (session.voted_s or 0.0) <= MAX_AGE_S


def _rng(session: Session, now_s: float, purpose: str = "") -> random.Random:
    """The time is part of the seed, so that a lost write never draws the same moves again."""
    return random.Random(f"{session.seed} {now_s!r} {purpose}")
