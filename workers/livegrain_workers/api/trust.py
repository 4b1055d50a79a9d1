"""How other programs rely on a verdict with no client code: forward-auth and the public keys."""

import contextlib
from typing import Annotated, Any

from fastapi import APIRouter, Cookie, Header, Request

from livegrain.errors import NotFoundError
from livegrain.session.record import Assurance
from livegrain.session.verdict import verdict
from livegrain_workers.api.errors import Refusal
from livegrain_workers.api.guards import ApiKey, check_key
from livegrain_workers.api.services import App

router = APIRouter(tags=["backend"])


@router.get("/v1/auth", status_code=204)
async def forward_auth(
    app: App,
    request: Request,
    key: ApiKey,
    assurance: Assurance = "passive",
    x_livegrain_key: Annotated[str | None, Header()] = None,
    x_livegrain_session: Annotated[str | None, Header()] = None,
    livegrain_session: Annotated[str | None, Cookie()] = None,
) -> None:
    """For nginx's `auth_request` and Traefik's `forwardAuth`: 204 only while authenticated.

    With `assurance=challenged`, a passive session is refused.
    """
    check_key(app, request, x_livegrain_key or (key.credentials if key else ""))
    with contextlib.suppress(NotFoundError):
        session = await app.store.get(x_livegrain_session or livegrain_session or "")
        # Anyone who reaches the demo can make one of its sessions, so those guard nothing.
        counts = not session.options.demo and assurance in ("passive", session.options.assurance)
        if counts and verdict(session, app.now_s()).authenticated:
            return
    raise Refusal(403, "not_authenticated", "no live, authenticated session was named")


@router.get("/.well-known/jwks.json")
async def jwks(app: App) -> dict[str, Any]:
    """The public key that signs results."""
    return app.credentials.jwks
