"""The HTTP port of a process: its socket, its TLS, and uvicorn on the process's own event loop."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn
from starlette.types import ASGIApp

from livegrain.errors import SetupError
from livegrain_workers.settings import Settings


def bind(host: str, port: int) -> socket.socket:
    """Claims the port. Connections are refused until `serving` listens on it."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            "127.0.0.1" if host == "localhost" else host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise SetupError(
            f"cannot listen on {host} port {port} ({error}); change --host or --port"
        ) from error
    return listener


def url_of(listener: socket.socket, settings: Settings) -> str:
    host, port = listener.getsockname()[:2]
    scheme = "https" if settings.tls_cert else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the process drains first, and the API must answer meanwhile


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket, settings: Settings) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # paths hold session ids
        server_header=False,
        forwarded_allow_ips=settings.trusted_proxies,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        timeout_keep_alive=75,  # longer than a proxy keeps an idle connection
        timeout_graceful_shutdown=2,
    )
    try:
        config.load()
    except OSError as error:
        raise SetupError(
            f"cannot use LIVEGRAIN_TLS_CERT with LIVEGRAIN_TLS_KEY: {error}"
        ) from error
    try:
        listener.listen(config.backlog)
    except OSError as error:
        raise SetupError(f"cannot listen on {url_of(listener, settings)}: {error}") from error
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
