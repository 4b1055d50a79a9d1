"""The JSON that a backend gets, shared by the server and the client. Times are Unix seconds."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from pydantic import BaseModel, Field

from livegrain.api.requests import Match
from livegrain.messages import Problem, State
from livegrain.session.events import Tick
from livegrain.session.log import Entry
from livegrain.session.policy import OtherFaces, Preset, Strictness
from livegrain.session.realtime import Cause
from livegrain.session.record import Assurance, Flag, Mode, Result, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change
from livegrain.session.verdict import valid_until_s, verdict

Role = Literal["ingest", "lbp", "inference"]


class ChallengeInfo(BaseModel):
    id: str = Field(description="The same for each of its tries.")
    cause: Cause
    status: Literal["running", "passed", "failed"] = Field(
        description="`running` includes the wait for the person to be ready."
    )
    reason: str | None = Field(description="Why the last try failed.")
    at: float = Field(description="When its status last changed.")
    tries_left: int
    due_at: float | None = Field(description="When a spot check that is not passed is missed.")

    @staticmethod
    def of(session: Session) -> "ChallengeInfo | None":
        realtime = session.realtime
        if not (challenge := realtime.challenge):
            return None
        unanswered: Literal["failed", "running"] = "failed" if session.ending else "running"
        return ChallengeInfo(
            id=challenge.id,
            cause=challenge.cause,
            status=unanswered if challenge.status == "waiting" else challenge.status,
            reason=challenge.reason,
            at=challenge.at_s,
            tries_left=realtime.tries_left,
            due_at=realtime.deadline_s if realtime.spot_check_due else None,
        )


class PolicyInfo(BaseModel):
    preset: Preset
    away_s: float
    other_faces: OtherFaces
    spot_check_s: float | None
    strictness: Strictness


class CameraInfo(BaseModel):
    """What the page says of its camera. A page can lie."""

    label: str
    virtual: bool


class SessionInfo(BaseModel):
    id: str
    mode: Mode
    reference: str | None
    state: State
    authenticated: bool = Field(description="A live person, the same one, is there now.")
    reasons: list[str]
    hint: Problem | None
    result: Result | None = Field(description="Set when a `check` has ended.")
    breaks: int = Field(description="The number of the latest break, which `confirm` names.")
    challenge: ChallengeInfo | None
    assurance: Assurance = Field(description="Whether `authenticated` needs a challenge.")
    match: Match
    policy: PolicyInfo
    camera: CameraInfo | None
    flags: list[Flag] = Field(description="What a reviewer may want to know. None is a verdict.")
    model: str
    created_at: float
    expires_at: float
    valid_until: float | None = Field(description="When `authenticated` lapses with no new frame.")
    sequence: int = Field(description="The number of the newest change of state.")

    @staticmethod
    def of(session: Session, now_s: float) -> "SessionInfo":
        if session.ending is None and now_s > session.expires_s:
            session = step(session, Tick(), now_s).session  # as expiry is about to record it
        seen, options, camera = verdict(session, now_s), session.options, session.camera
        return SessionInfo(
            id=session.id,
            mode=options.mode,
            reference=options.reference,
            state=seen.state,
            authenticated=seen.authenticated,
            reasons=list(seen.reasons),
            hint=seen.hint,
            result=result_of(session, seen.state),
            breaks=session.identity.breaks,
            challenge=ChallengeInfo.of(session),
            assurance=options.assurance,
            match=options.match or "none",
            policy=PolicyInfo(**msgspec.structs.asdict(options.policy)),
            camera=CameraInfo(label=camera.label, virtual=camera.virtual) if camera.label else None,
            flags=list(session.flags),
            model=session.model,
            created_at=session.created_s,
            expires_at=session.expires_s,
            valid_until=valid_until_s(session, now_s) if seen.authenticated else None,
            sequence=session.shown.sequence if session.shown else 0,
        )


def result_of(session: Session, state: State) -> Result | None:
    if state is not State.ENDED or session.options.mode != "check":
        return None
    return session.ending.result if session.ending else "inconclusive"


class IceServer(BaseModel):
    urls: list[str]
    username: str = ""
    credential: str = Field(default="", repr=False)


class NewSession(SessionInfo):
    token: str = Field(repr=False, description="For the browser. It can be used once.")
    token_expires_at: float
    ice_servers: list[IceServer]


class SessionPage(BaseModel):
    sessions: list[SessionInfo]
    total: int


class TimelineSpan(BaseModel):
    start_s: float = Field(description="Seconds from the session's creation.")
    end_s: float
    state: State
    authenticated: bool
    reasons: list[str]


class Timeline(BaseModel):
    spans: list[TimelineSpan]
    coverage: float = Field(description="The share of the time during which a face was judged.")
    authenticated_share: float


class WindowVote(BaseModel):
    index: int
    at: float
    score: float
    live: bool


class Votes(BaseModel):
    threshold: float
    votes: list[WindowVote]


class SignedResult(BaseModel):
    token: str = Field(repr=False, description="A JWT, signed with ES256.")
    jwks_url: str


class StateChange(BaseModel):
    session: str
    reference: str | None
    sequence: int = Field(description="From 1 for each session, with no gaps.")
    at: float
    state: State
    authenticated: bool
    reasons: list[str]
    result: Result | None
    assurance: Assurance

    @staticmethod
    def of(session: Session, change: Change) -> "StateChange":
        return StateChange(
            session=session.id,
            reference=session.options.reference,
            sequence=change.sequence,
            at=change.at_s,
            state=change.state,
            authenticated=change.authenticated,
            reasons=list(change.reasons),
            result=result_of(session, change.state),
            assurance=session.options.assurance,
        )


class LogEntry(BaseModel):
    type: str
    at: float
    data: dict[str, Any]

    @staticmethod
    def of(entry: Entry) -> "LogEntry":
        data = msgspec.to_builtins(entry)
        return LogEntry(type=data.pop("type"), at=data.pop("at_s"), data=data)


class Log(BaseModel):
    entries: list[LogEntry]


class WebhookEvent(BaseModel):
    type: Literal["session.changed"] = "session.changed"
    timestamp: datetime
    data: StateChange


class Worker(BaseModel):
    id: str
    role: Role
    model: str
    ready: bool
    seen_at: float
    processed: int = Field(description="Bursts since the process started.")
    queue_age_s: float
    sessions: int | None
    capacity: int | None


class Workers(BaseModel):
    workers: list[Worker]


class Fault(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    error: Fault
