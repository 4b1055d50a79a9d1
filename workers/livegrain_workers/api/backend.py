"""The calls that a relying application makes with the API key."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Header, Query, Request, Response

from livegrain.api import schemas
from livegrain.api.requests import Confirmation, Label, SessionRequest
from livegrain.api.schemas import SessionInfo
from livegrain.errors import NotFoundError
from livegrain.session import timeline
from livegrain.session.events import Confirm, End, GrantTries, IssueToken, RequestChallenge, Tick
from livegrain_workers.api import sse
from livegrain_workers.api.creation import create_session, with_token
from livegrain_workers.api.guards import require_key
from livegrain_workers.api.results import result_claims
from livegrain_workers.api.services import App
from livegrain_workers.storage.registry import list_workers

router = APIRouter(prefix="/v1", tags=["backend"], dependencies=[Depends(require_key)])


@router.post("/sessions", status_code=201)
async def create(
    app: App,
    body: SessionRequest,
    idempotency_key: Annotated[Label | None, Header()] = None,
) -> schemas.NewSession:
    """Create a session. Give its `token` to the browser, and keep its `id`."""
    return await create_session(app, body, idempotency_key)


@router.get("/sessions")
async def list_open(
    app: App,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> schemas.SessionPage:
    """The open sessions, newest first."""
    sessions, total = await app.store.list_open(offset, limit)
    now_s = app.now_s()
    return schemas.SessionPage(sessions=[SessionInfo.of(s, now_s) for s in sessions], total=total)


@router.get("/sessions/{id}")
async def read(app: App, id: str) -> SessionInfo:
    """The verdict at this moment."""
    return SessionInfo.of(await app.store.get(id), app.now_s())


@router.delete("/sessions/{id}")
async def end(app: App, id: str, erase: bool = False) -> SessionInfo:
    """End a session. With `erase`, also delete its record, timeline and best frame."""
    session = await (app.store.erase(id) if erase else app.store.apply(id, End()))
    return SessionInfo.of(session, app.now_s())


@router.post("/sessions/{id}/confirm")
async def confirm(app: App, id: str, body: Confirmation) -> SessionInfo:
    """Vouch for the person after a break, or overrule a mismatch. The face must be live."""
    return SessionInfo.of(
        await app.store.apply(id, Confirm(body.breaks, body.overrule)), app.now_s()
    )


@router.post("/sessions/{id}/challenge")
async def challenge(app: App, id: str) -> SessionInfo:
    """Ask for a spot check now. The state must be `live`. Wait for `passed` under this `id`."""
    return SessionInfo.of(await app.store.apply(id, RequestChallenge()), app.now_s())


@router.post("/sessions/{id}/tries")
async def grant_tries(app: App, id: str) -> SessionInfo:
    """Give the person a full set of tries at the challenge again."""
    return SessionInfo.of(await app.store.apply(id, GrantTries()), app.now_s())


@router.post("/sessions/{id}/token")
async def new_token(app: App, id: str) -> schemas.NewSession:
    """Another browser token, for a page that was closed. The page that spends it takes over."""
    return with_token(app, await app.store.apply(id, IssueToken()))


@router.get("/sessions/{id}/log")
async def read_log(
    app: App, id: str, after: Annotated[int, Query(ge=0, le=2**31)] = 0
) -> schemas.Log:
    """Up to 1,000 entries of the session's log, leaving out the first `after`."""
    await app.store.apply(id, Tick())
    entries = await app.store.entries(id, after, 1000)
    return schemas.Log(entries=[schemas.LogEntry.of(entry) for entry in entries])


@router.get("/sessions/{id}/timeline")
async def read_timeline(app: App, id: str) -> schemas.Timeline:
    now_s = app.now_s()  # read first: the tick brings the timeline up to at least this moment
    session = await app.store.apply(id, Tick())
    changes = [change async for change in app.store.changes(id)]
    spans = timeline.spans(changes, session.created_s, now_s)
    return schemas.Timeline(
        spans=msgspec.to_builtins(spans),
        coverage=timeline.coverage(spans),
        authenticated_share=timeline.authenticated_share(spans),
    )


@router.get("/sessions/{id}/votes")
async def read_votes(app: App, id: str) -> schemas.Votes:
    """The last 120 windows' scores, for review. Never pass them to the browser."""
    session = await app.store.get(id)
    votes = [
        schemas.WindowVote(index=vote.index, at=vote.at_s, score=vote.score, live=vote.live)
        for vote in await app.store.votes(id)
    ]
    return schemas.Votes(threshold=session.rule.threshold, votes=votes)


@router.get("/sessions/{id}/result")
async def read_result(
    app: App, request: Request, id: str, nonce: Label | None = None
) -> schemas.SignedResult:
    """The verdict as a JWT, bound to `nonce` or else to the one given at creation."""
    claims = result_claims(await app.store.get(id), nonce, app.now_s())
    jwks_url = str(request.url_for("jwks"))
    return schemas.SignedResult(token=app.credentials.sign(claims), jwks_url=jwks_url)


@router.get("/sessions/{id}/events", response_class=Response, responses=sse.EVENT_STREAM)
async def follow(app: App, id: str, last_event_id: Annotated[int, Header(ge=0)] = 0) -> Response:
    """Server-sent events: every change of state after `Last-Event-ID`, until the session ends."""
    await app.store.get(id)
    return sse.changes(app, id, last_event_id)


@router.get(
    "/sessions/{id}/best-frame",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
async def read_best_frame(app: App, id: str) -> Response:
    frame = await app.store.best_frames.get(await app.store.get(id))
    if frame is None:
        raise NotFoundError("no frame is kept: none was asked for or seen, or it has lapsed")
    return Response(frame.jpeg, media_type="image/jpeg")


@router.get("/workers")
async def read_workers(app: App) -> schemas.Workers:
    return schemas.Workers(workers=await list_workers(app.store.broker))
