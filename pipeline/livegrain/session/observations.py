"""The rules for what ingest and inference report: epochs, votes, matches and poses."""

from msgspec.structs import replace

from livegrain.messages import Break, FaceStatus, Poses, Problem, Stamp, State
from livegrain.session import proofs
from livegrain.session.events import Compared, Enrol, Observed
from livegrain.session.record import Session
from livegrain.session.verdict import liveness
from livegrain.session.windows import Evidence, Ledger, Vote

_NO_VIDEO = (Break.RECONNECTED, Break.VIDEO_GAP)


def observe(session: Session, event: Observed, now_s: float) -> tuple[Session, list[Vote]]:
    """The session after `event`, and the votes that it cast."""
    stamp = event.stamp
    current = (session.connection, session.epoch)
    gone = stamp.connection == session.connection and not session.connected
    if stamp.session != session.id or gone or (stamp.connection, stamp.epoch) < current:
        return session, []
    if (stamp.connection, stamp.epoch) > current or stamp.breaks > session.identity.breaks:
        session = restart(session, stamp, now_s)
    if stamp.cuts > session.cuts:
        session = proofs.source_changed(replace(session, cuts=stamp.cuts), "break", now_s)
    newest = stamp.at_s >= session.heard_s
    if newest and stamp.other_faces != session.other_faces:
        session = _note_other_faces(session, stamp.other_faces)
    match event:
        case FaceStatus(problem=problem) if newest:
            if problem in (Problem.FROZEN, Problem.LOOPING):
                session = proofs.source_changed(session, problem.value, now_s)
            session = replace(session, problem=problem, heard_s=stamp.at_s)
        case Evidence():
            return _count(session, event, now_s)
        case Poses(poses=poses):
            session = proofs.follow_poses(session, poses, now_s)
        case Enrol() | Compared() if session.options.match:
            session = _match(session, event, now_s)
    return session, []


def restart(session: Session, stamp: Stamp, now_s: float) -> Session:
    """Begins the stamp's epoch, with no votes."""
    identity = session.identity.with_breaks(stamp.breaks, stamp.last_break)
    no_video = stamp.connection > session.connection or (
        identity is not session.identity and stamp.last_break in _NO_VIDEO
    )
    if no_video:
        session = replace(proofs.source_changed(session, "connection", now_s), absence=None)
    if identity is not session.identity:
        session = proofs.face_changed(session, now_s)
        if session.options.mode == "check" and not session.options.match:
            # Such a check vouches only for the face that finishes it, so it can start again.
            identity = identity.unverified()
        if session.options.match == "first_face" and not identity.enrolled_live:
            identity = replace(identity, templates=())  # it was a poster, or someone passing by
    return replace(
        session,
        connection=stamp.connection,
        epoch=stamp.epoch,
        cuts=session.cuts if stamp.connection == session.connection else 0,
        connected=True,
        heard_s=stamp.at_s,
        problem=None,
        ledger=Ledger(),
        identity=identity,
    )


def _note_other_faces(session: Session, in_view: bool) -> Session:
    session = replace(session, other_faces=in_view)
    flagged = in_view and session.options.policy.other_faces == "flag"
    return proofs.flag(session, "other_faces") if flagged else session


def _count(session: Session, evidence: Evidence, now_s: float) -> tuple[Session, list[Vote]]:
    was_spoof = session.ledger.state is State.SPOOF
    ledger, votes = session.ledger.add(evidence, session.rule)
    options, identity, absence = session.options, session.identity, session.absence
    if evidence.stamp.at_s > session.heard_s:
        session = replace(session, problem=None, heard_s=evidence.stamp.at_s)
    if absence and not identity.verified(now_s):
        absence = replace(absence, unmatched_bursts=absence.unmatched_bursts + 1)
    if evidence.changed:
        identity = identity.in_doubt()
    if votes:
        # With no matcher, the first face that is judged is the one who started.
        if not options.match and (session.voted_s is None or options.mode == "check"):
            identity = identity.vouched_for()
        if identity.templates and any(vote.live for vote in votes):
            identity = replace(identity, enrolled_live=True)
        doubtful = sum(not vote.live for vote in votes) if options.mode == "check" else 0
        session = replace(
            session,
            voted_s=max(session.voted_s or 0.0, *(vote.at_s for vote in votes)),
            doubtful_windows=session.doubtful_windows + doubtful,
        )
    session = replace(session, ledger=ledger, identity=identity, absence=absence)
    if ledger.state is State.SPOOF and not was_spoof:
        # Whatever was proved before may have been proved by the picture.
        session = proofs.withdraw_realtime(session, "spoof", now_s)
        if options.match:
            session = proofs.withdraw_identity(session, now_s)
    return session, votes


def _match(session: Session, event: Enrol | Compared, now_s: float) -> Session:
    before, at_s = session.identity, event.stamp.at_s
    # The majority outlasts a swap to a photo by a few windows, so the portrait's own must be live.
    recent = session.ledger.recent
    own = [vote for vote in recent if vote.at_s >= at_s] or recent[-1:]
    live = liveness(session, now_s).state is State.LIVE and all(vote.live for vote in own)
    if isinstance(event, Enrol):
        if before.templates and not before.enrolling:
            return session
        return replace(
            session, identity=before.with_view(event.template).compared("same", at_s, live)
        )
    identity = before.compared(event.outcome, at_s, live, moving=session.challenging)
    if event.view and live and before.verified(now_s) and identity is not before:
        identity = identity.with_view(event.view)
    session = replace(session, identity=identity)
    if identity.mismatches > before.mismatches and not identity.followed:
        session = proofs.withdraw_identity(session, now_s)
        if session.options.mode == "check":
            session = replace(session, doubtful_windows=session.doubtful_windows + 1)
    if identity.accused and not before.accused:
        session = proofs.withdraw_realtime(session, "face_mismatch", now_s)
    return session
