"""What an orchestrator asks of any role: `/healthz`, `/readyz` and `/metrics`."""

import os
from collections.abc import Callable

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from livegrain.broker import Broker
from livegrain.broker.contract import BrokerFullError
from livegrain.errors import UnavailableError
from livegrain_workers.process.group import METRICS_VARIABLE
from livegrain_workers.storage.registry import Registry


def _status(trouble: str | None) -> Response:
    return JSONResponse({"status": trouble or "ok"}, 503 if trouble else 200)


def _registry() -> CollectorRegistry:
    """Any of the processes behind a port may get the scrape, so each answers for all."""
    if METRICS_VARIABLE not in os.environ:
        return REGISTRY
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return registry


def probe_routes(broker: Broker, stuck: Callable[[], list[str]], registry: Registry) -> APIRouter:
    router = APIRouter(tags=["operations"], responses={503: {"description": "See `status`."}})

    @router.get("/healthz")
    async def healthz() -> Response:
        """Fails only if a restart would help, so not while Redis is away."""
        names = ", ".join(stuck())
        return _status(f"stuck: {names}" if names else None)

    @router.get("/readyz")
    async def readyz() -> Response:
        """The port opens only after warm-up. This fails while draining, or without the broker."""
        try:
            await broker.ping()
        except BrokerFullError:
            return _status("the broker is out of memory")
        except UnavailableError:
            return _status("the broker cannot be reached, or takes no writes")
        return _status(None if registry.ready else "draining")

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(_registry()), media_type=CONTENT_TYPE_LATEST)

    return router
