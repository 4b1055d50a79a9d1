"""The backend API's JSON, shared by the server and the Python client. Times are Unix seconds."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, model_validator

from livegrain.messages import Problem, State
from livegrain.session.events import Tick
from livegrain.session.record import MatchSource, Mode, Result, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change
from livegrain.session.verdict import valid_until_s, verdict

MAX_LIFETIME_S = 86400
DEFAULT_LIFETIME_S: dict[Mode, float] = {"check": 180, "continuous": 4 * 3600}

Role = Literal["ingest", "lbp", "inference"]
Label = Annotated[str, Field(min_length=1, max_length=256)]


def _origin(text: str) -> str:
    """The origin as a browser would send it: lower case, with no default port and no slash."""
    url = HttpUrl(text)
    if url.path != "/" or url.query or url.fragment or url.username:
        raise ValueError("give only the scheme, host and port, such as https://exam.example")
    return str(url).removesuffix("/")


class SessionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    mode: Mode = Field(description="A `check` ends at its result; `continuous` lasts.")
    reference: Label | None = Field(
        default=None, description="Your own id for the person or the attempt."
    )
    lifetime_s: float | None = Field(default=None, ge=1, le=MAX_LIFETIME_S)
    origin: Annotated[Label, AfterValidator(_origin)] | None = Field(
        default=None, description="The one web origin whose pages may use the token."
    )
    nonce: Label | None = Field(default=None, description="Repeated in the signed result.")
    match: MatchSource | None = Field(default=None, description="Match the face, and against what.")
    reference_photo: str | None = Field(
        default=None,
        repr=False,
        min_length=1,
        description="JPEG, PNG or WebP in base64. Implies `match: reference`.",
    )
    challenge: bool = Field(default=False, description="Ask for head turns before authenticating.")
    keep_best_frame_s: float | None = Field(
        default=None,
        ge=1,
        le=MAX_LIFETIME_S,
        description="Keep one frame for this long after the end.",
    )

    @model_validator(mode="after")
    def _photo_goes_with_reference(self) -> Self:
        if self.match is None and self.reference_photo is not None:
            self.match = "reference"
        if (self.match == "reference") != (self.reference_photo is not None):
            raise ValueError("`match: reference` and `reference_photo` go together")
        return self


class ChallengeInfo(BaseModel):
    status: Literal["running", "passed", "failed"]
    reason: str | None
    at: float = Field(description="When it started, passed or failed.")
    tries_left: int


class SessionInfo(BaseModel):
    id: str
    mode: Mode
    reference: str | None
    state: State
    authenticated: bool = Field(description="Live, and still the person who started.")
    reasons: list[str]
    hint: Problem | None
    result: Result | None = Field(description="Set when a `check` has ended.")
    breaks: int = Field(description="The number of the latest break, which `confirm` names.")
    challenge: ChallengeInfo | None
    model: str
    created_at: float
    expires_at: float
    valid_until: float | None = Field(description="When `authenticated` lapses with no new frame.")
    sequence: int = Field(description="The number of the newest change of state.")

    @staticmethod
    def of(session: Session, now_s: float) -> "SessionInfo":
        if session.ending is None and now_s > session.expires_s:
            session, _ = step(session, Tick(), now_s)  # as expiry is about to record it
        seen, challenge = verdict(session, now_s), session.challenge
        return SessionInfo(
            id=session.id,
            mode=session.options.mode,
            reference=session.options.reference,
            state=seen.state,
            authenticated=seen.authenticated,
            reasons=list(seen.reasons),
            hint=seen.hint,
            result=result_of(session, seen.state),
            breaks=session.identity.breaks,
            challenge=None
            if challenge is None
            else ChallengeInfo(
                status=challenge.status,
                reason=challenge.reason,
                at=session.challenge_s,
                tries_left=session.challenge_tries_left,
            ),
            model=session.model,
            created_at=session.created_s,
            expires_at=session.expires_s,
            valid_until=valid_until_s(session) if seen.authenticated else None,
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


class Confirmation(BaseModel):
    breaks: int = Field(alias="break", ge=0, strict=True, description="The session's `breaks`.")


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
        )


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
