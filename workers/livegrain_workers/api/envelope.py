"""What holds for every request and reply: size limits, CORS and protective headers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from livegrain_workers.api.credentials import Credentials
from livegrain_workers.api.errors import Refusal, reply_to

MAX_BODY_BYTES = 128 * 1024
MAX_PHOTO_BODY_BYTES = 14 * 1024 * 1024  # a 10 MiB photo in base64

# Any page may ask. The session's own `origin` decides, and its refusal must be readable.
_CROSS_ORIGIN = ("/v1/browser/", "/static/", "/livegrain-camera.", "/.well-known/")
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Envelope:
    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app = app
        self._credentials = credentials
        self._cross_origin = CORSMiddleware(
            self._serve,
            allow_origins=["*"],
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", "content-type"],
            expose_headers=["retry-after"],
            max_age=7200,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        serve = self._cross_origin if scope["path"].startswith(_CROSS_ORIGIN) else self._serve
        await serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        trusted = self._credentials.is_api_key(headers.get("authorization", "").partition(" ")[2])
        limit = MAX_PHOTO_BODY_BYTES if trusted else MAX_BODY_BYTES
        received = 0

        def too_large() -> Refusal:
            return Refusal(413, "too_large", f"the request is over {limit} bytes")

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large()
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply_headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    reply_headers.setdefault(name, value)
            await send(message)

        fits = int(headers.get("content-length", 0)) <= limit
        app = self._app if fits else await reply_to(None, too_large())
        await app(scope, receive_within_limit, send_with_headers)
