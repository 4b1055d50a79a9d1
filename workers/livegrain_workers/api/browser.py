"""The calls that `<livegrain-camera>` makes. Nothing but its video can earn a verdict."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from livegrain.api.requests import RequestBody
from livegrain.api.schemas import IceServer
from livegrain.errors import ConflictError, EndedError
from livegrain.session.events import Describe, Join, Leave, Ready
from livegrain.session.record import Camera
from livegrain_workers.api import sse
from livegrain_workers.api.cameras import is_virtual
from livegrain_workers.api.creation import token_expires_s
from livegrain_workers.api.errors import Refusal
from livegrain_workers.api.guards import Resumed, open_session, refuse_if_throttled
from livegrain_workers.api.services import App

router = APIRouter(prefix="/v1/browser", tags=["browser"])

# The connection's number, and the process that holds it. A page only hands it back.
ConnectionName = Annotated[str, Field(pattern=r"^[0-9]{1,9}\.[0-9a-f]{1,32}$")]


class Token(RequestBody):
    token: str


class Joined(BaseModel):
    session: str
    resume_key: str


class Video(BaseModel):
    width: int = 640
    height: int = 480
    fps: float
    bitrate: int


class Config(BaseModel):
    ice_servers: list[IceServer]
    video: Video


class Description(RequestBody):
    sdp: str = Field(min_length=1)  # a constraint also makes pydantic refuse broken Unicode


class Answer(Description):
    connection: ConnectionName


class Probe(RequestBody):
    connection: ConnectionName


class Advice(BaseModel):
    config: Config | None = Field(description="To connect again with; null while the process runs.")


class Farewell(RequestBody):
    connection: ConnectionName | None = None


class CameraReport(RequestBody):
    label: str = Field(max_length=200)
    delay_s: float = Field(default=0.0, ge=0, le=60, description="A round trip to this server.")


@router.post("/join")
async def join(app: App, request: Request, body: Token) -> Joined:
    """Spend the token, for a key with which this page can connect and reconnect."""
    session, number = await open_session(app, request, "token", body.token)
    if app.now_s() > token_expires_s(app, session):
        raise Refusal(401, "invalid_token", "the token has expired")
    if not session.tokens.spent:  # a session that has begun has limits of its own
        await refuse_if_throttled(app, session.options.reference)
    try:
        await app.store.apply(session.id, Join(number))
    except EndedError:
        raise
    except ConflictError as error:
        raise Refusal(401, "invalid_token", str(error)) from error
    resume_key = app.credentials.issue("resume", session.id, number)
    return Joined(session=session.id, resume_key=resume_key)


@router.get("/config")
async def config(app: App, _: Resumed) -> Config:
    media = app.ingest.config
    video = Video(fps=media.fps, bitrate=media.bitrate_bps)
    return Config(ice_servers=app.credentials.ice_servers(app.now_s()), video=video)


@router.post("/offer")
async def offer(app: App, session: Resumed, body: Description) -> Answer:
    """Connect one video track. It replaces any earlier connection, which is a break."""
    app.rates.count("offer", session.id)
    accepted = await app.ingest.connect(session.id, body.sdp)
    return Answer(sdp=accepted.sdp, connection=f"{accepted.connection}.{accepted.process}")


@router.post("/probe")
async def probe(app: App, session: Resumed, body: Probe) -> Advice:
    """Ask whether the process that holds a silent connection has stopped."""
    stopped = await app.ingest.heartbeat.has_stopped(body.connection.partition(".")[2])
    return Advice(config=await config(app, session) if stopped else None)


@router.post("/camera", status_code=204)
async def camera(app: App, session: Resumed, body: CameraReport) -> None:
    """Say which camera is in use, and how slow the network is. A challenge allows for the delay."""
    await app.store.apply(
        session.id, Describe(Camera(body.label, is_virtual(body.label), body.delay_s))
    )


@router.post("/ready", status_code=204)
async def ready(app: App, session: Resumed) -> None:
    """Say that the person is ready for the challenge that is waiting, or for another try."""
    await app.store.apply(session.id, Ready())


@router.post("/leave", status_code=204)
async def leave(app: App, session: Resumed, body: Farewell | None = None) -> None:
    """Say that the camera has stopped. The session stays open.

    Name the connection, or a call that arrives late ends a newer one.
    """
    named = body.connection if body else None
    await app.store.apply(
        session.id, Leave(int(named.partition(".")[0]) if named else session.connection)
    )


@router.get("/events", response_class=Response, responses=sse.EVENT_STREAM)
async def events(app: App, session: Resumed) -> Response:
    """Server-sent events: the state, hint and prompt, on each change and at least every second."""
    return sse.views(app, session)
