"""An exam whose questions are served only while the person who signed in is at the camera."""

import os
import secrets
from pathlib import Path
from typing import Annotated

from fastapi import Body, Cookie, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

import livegrain

HERE = Path(__file__).parent
LIVEGRAIN_URL = os.environ.get("LIVEGRAIN_URL", "http://127.0.0.1:8000")
# Browsers may reach livegrain at another address than this backend does.
PUBLIC_URL = os.environ.get("EXAM_LIVEGRAIN_URL", LIVEGRAIN_URL)
ORIGIN = os.environ.get("EXAM_ORIGIN", "http://127.0.0.1:8001")
PASSCODE = os.environ["EXAM_PASSCODE"]
QUESTIONS = [
    "Why is the sky blue by day and red at sunset?",
    "Prove that there is no largest prime number.",
    "How would you weigh the Earth?",
]

SessionId = Annotated[str, Cookie(alias="livegrain_session")]

client = livegrain.Client(LIVEGRAIN_URL, os.environ["LIVEGRAIN_API_KEY"])
templates = Jinja2Templates(HERE / "templates")
app = FastAPI(openapi_url=None)
app.mount("/static", StaticFiles(directory=HERE / "static"))


def candidate(passcode: Annotated[str, Body(embed=True)]) -> str:
    """Who is asking. Your own sign-in goes here."""
    if not secrets.compare_digest(passcode.encode(), PASSCODE.encode()):
        raise HTTPException(401, "That is not the passcode.")
    return "candidate-1"


@app.get("/")
def page(request: Request) -> Response:
    return templates.TemplateResponse(request, "exam.html", {"livegrain_url": PUBLIC_URL})


@app.post("/start")
def start(user: Annotated[str, Depends(candidate)], response: Response) -> dict[str, str]:
    session = client.create_session("continuous", reference=user, origin=ORIGIN)
    secure = ORIGIN.startswith("https:")
    response.set_cookie("livegrain_session", session.id, httponly=True, secure=secure)
    return {"token": session.token}


@app.get("/questions")
def questions(response: Response, session_id: SessionId = "") -> list[str]:
    if not client.is_authenticated(session_id):
        raise HTTPException(403, "Locked.")
    response.headers["Cache-Control"] = "no-store"
    return QUESTIONS


@app.post("/unlock")
def unlock(user: Annotated[str, Depends(candidate)], session_id: SessionId = "") -> None:
    session = client.get_session(session_id)
    if session.reference != user:
        raise HTTPException(403, "This exam is someone else's.")
    if session.state != "live":
        raise HTTPException(409, "Look at the camera first.")
    client.confirm(session.id, session.breaks)


@app.exception_handler(livegrain.LivegrainError)
def explain(_: Request, error: livegrain.LivegrainError) -> Response:
    status = 503 if isinstance(error, livegrain.UnavailableError) else 400
    return JSONResponse({"detail": str(error)}, status)
