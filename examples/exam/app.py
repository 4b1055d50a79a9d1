"""An exam whose questions are served only while the admitted candidate is at the camera."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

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


@dataclass
class Sitting:
    user: str
    session_id: str
    stage: Literal["signed_in", "admitted", "finished"] = "signed_in"


# Your database goes here.
sittings: dict[str, Sitting] = {}  # by user
logins: dict[str, str] = {}  # each login cookie's user

client = livegrain.Client(LIVEGRAIN_URL, os.environ["LIVEGRAIN_API_KEY"])
templates = Jinja2Templates(HERE / "templates")
app = FastAPI(openapi_url=None)
app.mount("/static", StaticFiles(directory=HERE / "static"))


def passcode_holder(passcode: Annotated[str, Body(embed=True)]) -> str:
    """Your own check of a password or passkey goes here."""
    if not secrets.compare_digest(passcode.encode(errors="replace"), PASSCODE.encode()):
        raise HTTPException(401, "That is not the passcode.")
    return "candidate-1"


def own_sitting(response: Response, exam_login: Annotated[str, Cookie()] = "") -> Sitting:
    response.headers["Cache-Control"] = "no-store"
    if exam_login not in logins:
        raise HTTPException(401, "Sign in first.")
    return sittings[logins[exam_login]]


User = Annotated[str, Depends(passcode_holder)]
OwnSitting = Annotated[Sitting, Depends(own_sitting)]


def set_cookie(response: Response, name: str, value: str) -> None:
    response.set_cookie(name, value, httponly=True, secure=ORIGIN.startswith("https:"))


@app.get("/")
def page(request: Request) -> Response:
    return templates.TemplateResponse(request, "exam.html", {"livegrain_url": PUBLIC_URL})


@app.post("/sign-in")
def sign_in(user: User, response: Response) -> None:
    # A second session would forget the face, and hide whatever the first one saw.
    if user not in sittings:
        session = client.create_session("continuous", policy="exam", reference=user, origin=ORIGIN)
        sittings.setdefault(user, Sitting(user, session.id))
    login = secrets.token_urlsafe()
    logins[login] = user
    set_cookie(response, "exam_login", login)


@app.post("/token")
def token(sitting: OwnSitting) -> dict[str, str]:
    return {"token": client.new_token(sitting.session_id).token}


@app.post("/admit")
def admit(user: User, sitting: OwnSitting) -> None:
    session = client.get_session(sitting.session_id)
    if user != sitting.user or sitting.stage == "finished":
        raise HTTPException(403, "This sitting is not open to you.")
    if session.state == "live" and session.match == "none":
        client.confirm(session.id, session.breaks)
    elif not (session.state == "live" and session.authenticated):
        raise HTTPException(409, "Follow the camera's instructions first.")
    sitting.stage = "admitted"


@app.get("/exam")
def exam(sitting: OwnSitting, response: Response) -> dict[str, object]:
    allowed = sitting.stage == "admitted" and client.is_authenticated(sitting.session_id)
    if allowed:
        set_cookie(response, "livegrain_session", sitting.session_id)  # for nginx
    return {"stage": sitting.stage, "questions": QUESTIONS if allowed else None}


@app.post("/finish")
def finish(sitting: OwnSitting) -> None:
    session = client.end_session(sitting.session_id)
    sitting.stage = "finished"
    share = client.timeline(session.id).authenticated_share
    print(f"{sitting.user} finished: authenticated {share:.0%}, flags {session.flags}", flush=True)


@app.exception_handler(livegrain.LivegrainError)
def explain(_: Request, error: livegrain.LivegrainError) -> Response:
    print(f"livegrain: {error}", flush=True)  # the cause is for you, and not for the candidate
    if isinstance(error, livegrain.UnavailableError):
        return JSONResponse({"detail": "The camera service is down. Try again in a moment."}, 503)
    return JSONResponse({"detail": "This sitting cannot go on. Call the invigilator."}, 409)
