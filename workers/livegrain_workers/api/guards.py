"""Who may call what: the API key, a browser's credentials and origin, and the loopback demo."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from livegrain.errors import NotFoundError
from livegrain.session.record import Session
from livegrain_workers.api.credentials import Purpose
from livegrain_workers.api.errors import Refusal
from livegrain_workers.api.services import App, Services
from livegrain_workers.settings import is_loopback

Bearer = HTTPAuthorizationCredentials | None
ApiKey = Annotated[Bearer, Depends(HTTPBearer(scheme_name="ApiKey", auto_error=False))]
ResumeKey = Annotated[Bearer, Depends(HTTPBearer(scheme_name="ResumeKey", auto_error=False))]


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def check_key(app: Services, request: Request, key: str) -> None:
    if not app.credentials.is_api_key(key):
        app.rates.count("refused", _address(request))
        raise Refusal(401, "unauthorized", "send the API key as `Authorization: Bearer KEY`")
    app.rates.count("backend")


async def require_key(app: App, request: Request, key: ApiKey) -> None:
    check_key(app, request, key.credentials if key else "")


def _own_page(request: Request) -> bool:
    """True for a page that this server served, and for a client that is not a browser."""
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


async def open_session(
    app: Services, request: Request, purpose: Purpose, given: str
) -> tuple[Session, int]:
    """The session that a credential opens and its token's number, if this page may use it."""
    if not (opened := app.credentials.session_of(purpose, given)):
        app.rates.count("refused", _address(request))
        raise Refusal(401, "invalid_token", "the token is not valid; get one from your backend")
    session_id, number = opened
    app.rates.count("browser", session_id)
    try:
        session = await app.store.get(session_id)
    except NotFoundError as error:
        raise Refusal(410, "session_ended", str(error)) from error
    allowed = session.options.origin
    if not (request.headers.get("origin") in (None, allowed) if allowed else _own_page(request)):
        raise Refusal(
            403, "origin_not_allowed", "create the session with this page's origin as `origin`"
        )
    return session, number


async def _resumed(app: App, request: Request, key: ResumeKey) -> Session:
    session, token = await open_session(app, request, "resume", key.credentials if key else "")
    if token < session.tokens.spent:
        raise Refusal(409, "opened_elsewhere", "a page with a newer token has taken the session")
    return session


Resumed = Annotated[Session, Depends(_resumed)]


async def require_local(app: App, request: Request) -> None:
    """The demo has no key, so it answers only this machine's own pages and programs.

    The host name stops DNS rebinding, the origin another site, and the rest a reverse proxy.
    """
    if not app.settings.demo_on:
        raise Refusal(404, "not_found", "the demo is off here; create sessions with the API key")
    proxied = any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))
    local = is_loopback(_address(request)) and is_loopback(request.url.hostname or "")
    if proxied or not (local and _own_page(request)):
        raise Refusal(403, "origin_not_allowed", "the demo answers only its own page, on loopback")
    app.rates.count("demo")


async def refuse_if_throttled(app: Services, reference: str | None) -> None:
    if wait_s := await app.store.throttle.wait_s(reference):
        raise Refusal(429, "rate_limited", "this reference has failed too often", wait_s)
