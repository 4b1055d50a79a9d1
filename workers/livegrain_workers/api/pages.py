"""The pages, the component's files, and the demo's keyless calls."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from livegrain.api.requests import RequestBody, SessionRequest
from livegrain.errors import NotFoundError
from livegrain.session.events import Confirm, Event, GrantTries, RequestChallenge
from livegrain.session.policy import Preset
from livegrain.session.record import Mode, Session
from livegrain_workers.api.creation import create_session
from livegrain_workers.api.guards import require_local
from livegrain_workers.api.services import App

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=Path(__file__).parents[1] / "web")


@router.get("/static/{path:path}")
async def static(request: Request, path: str) -> Response:
    reply = await _files.get_response(path, request.scope)
    reply.headers["cache-control"] = "no-cache"
    return reply


@router.get("/")
async def demo_page(app: App, request: Request) -> Response:
    if app.settings.demo_on:
        return await static(request, "demo.html")
    return RedirectResponse("console")


@router.get("/console")
async def console_page(request: Request) -> Response:
    return await static(request, "console.html")


@router.get("/livegrain-camera.{extension}")
async def component(request: Request, extension: str) -> Response:
    return await static(request, f"livegrain-camera.{extension}")


class DemoRequest(RequestBody):
    mode: Mode = "continuous"
    challenge: bool = True
    policy: Preset = "standard"


async def _demo_session(app: App, id: str) -> Session:
    session = await app.store.get(id)
    if not session.options.demo:
        raise NotFoundError("there is no such demo session")
    return session


_demo = APIRouter(prefix="/demo/sessions", dependencies=[Depends(require_local)])


@_demo.post("", status_code=201)
async def create_demo(app: App, body: DemoRequest | None = None) -> dict[str, str]:
    request = SessionRequest(**(body or DemoRequest()).model_dump())
    session = await create_session(app, request, demo=True)
    return {"id": session.id, "token": session.token}


@_demo.post("/{id}/{action}")
async def act_as_backend(
    app: App,
    session: Annotated[Session, Depends(_demo_session)],
    action: Literal["challenge", "confirm", "tries"],
) -> dict[str, str]:
    events: dict[str, Event] = {
        "challenge": RequestChallenge(),
        "confirm": Confirm(session.identity.breaks, overrule=session.identity.accused),
        "tries": GrantTries(),
    }
    await app.store.apply(session.id, events[action])
    return {"id": session.id}


router.include_router(_demo)
