"""Puts the API together."""

from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from starlette.types import ASGIApp

from livegrain.api.schemas import ErrorReply, WebhookEvent
from livegrain_workers.api import backend, browser, pages, trust
from livegrain_workers.api.envelope import Envelope
from livegrain_workers.api.errors import handle_errors
from livegrain_workers.api.parameters import refuse_unknown_parameters
from livegrain_workers.api.services import Services


def create_app(services: Services, probes: APIRouter) -> ASGIApp:
    app = FastAPI(
        title="livegrain",
        version=version("livegrain"),
        summary="Continuous face liveness for browser sessions.",
        docs_url=None,  # FastAPI's viewers load from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    handle_errors(app)
    for router in (backend.router, trust.router, browser.router):
        app.include_router(
            router,
            dependencies=[Depends(refuse_unknown_parameters)],
            responses={
                "4XX": {"model": ErrorReply, "description": "The request was refused."},
                503: {"model": ErrorReply, "description": "Full, or the broker is unreachable."},
            },
        )
    app.include_router(probes)
    app.include_router(pages.router)

    @app.webhooks.post("session.changed")
    def session_changed(body: WebhookEvent) -> None:
        """Sent to each of `LIVEGRAIN_WEBHOOK_URLS`, signed as Standard Webhooks describes."""

    return Envelope(app, services.credentials)
