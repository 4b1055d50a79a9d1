"""The calls that `<livegrain-camera>` makes. Nothing it says but its video affects a verdict."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from livegrain.errors import ConflictError, EndedError
from livegrain.schemas import IceServer
from livegrain.session import Join, Leave
from livegrain_workers.api import streams
from livegrain_workers.api.creation import token_expires_s
from livegrain_workers.api.errors import Refusal
from livegrain_workers.api.guards import Resumed, open_session, refuse_if_throttled
from livegrain_workers.api.services import App

router = APIRouter(prefix="/v1/browser", tags=["browser"])


class Token(BaseModel):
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


class Description(BaseModel):
    sdp: str = Field(min_length=1)  # a constraint also makes pydantic refuse broken Unicode


@router.post("/join")
async def join(app: App, request: Request, body: Token) -> Joined:
    """Spend the token, for a key with which this page can connect and reconnect."""
    session = await open_session(app, request, "token", body.token)
    if app.now_s() > token_expires_s(app, session):
        raise Refusal(401, "invalid_token", "the token has expired")
    await refuse_if_throttled(app, session.options.reference)
    try:
        await app.store.apply(session.id, Join())
    except EndedError:
        raise
    except ConflictError as error:
        raise Refusal(401, "invalid_token", str(error)) from error
    return Joined(session=session.id, resume_key=app.credentials.issue("resume", session.id))


@router.get("/config")
async def config(app: App, _: Resumed) -> Config:
    media = app.ingest.config
    video = Video(fps=media.fps, bitrate=media.bitrate_bps)
    return Config(ice_servers=app.credentials.ice_servers(app.now_s()), video=video)


@router.post("/offer")
async def offer(app: App, session: Resumed, body: Description) -> Description:
    """Connect one video track. It replaces any earlier connection, which is a break."""
    app.rates.count("offer", session.id)
    return Description(sdp=await app.ingest.connect(session.id, body.sdp))


@router.post("/leave", status_code=204)
async def leave(app: App, session: Resumed) -> None:
    """Say that the camera has stopped. The session stays open."""
    await app.store.apply(session.id, Leave(session.link))


@router.get("/events", response_class=Response, responses=streams.EVENT_STREAM)
async def events(app: App, session: Resumed) -> Response:
    """Server-sent events: the state, hint and prompt, on each change and at least every second."""
    return streams.views(app, session.id)
