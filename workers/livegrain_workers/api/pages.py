"""The pages, the component's files, and the demo's keyless calls."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from livegrain.api.schemas import SessionRequest
from livegrain.errors import NotFoundError
from livegrain.session.record import Mode
from livegrain_workers.api.creation import create_session
from livegrain_workers.api.guards import require_local
from livegrain_workers.api.services import App
from livegrain_workers.storage.sessions import start_challenge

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


@router.post("/demo/sessions", status_code=201, dependencies=[Depends(require_local)])
async def create_demo(
    app: App, mode: Annotated[Mode, Body(embed=True)] = "continuous"
) -> dict[str, str]:
    session = await create_session(app, SessionRequest(mode=mode), demo=True)
    return {"id": session.id, "token": session.token}


@router.post("/demo/sessions/{id}/challenge", dependencies=[Depends(require_local)])
async def challenge_demo(app: App, id: str) -> dict[str, str]:
    if not (await app.store.get(id)).options.demo:
        raise NotFoundError("there is no such demo session")
    await app.store.apply(id, start_challenge())
    return {"id": id}
