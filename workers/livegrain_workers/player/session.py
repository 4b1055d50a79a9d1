"""A session from the person's side: join it, send a feed, and watch the verdict."""

import asyncio
import contextlib
import functools
import ipaddress
import ssl
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
from aiortc import RTCIceServer

from livegrain.errors import InputError, LivegrainError, UnavailableError
from livegrain.video import Frame
from livegrain.video.codec import Codec
from livegrain_workers.player.api import Api
from livegrain_workers.player.feed import Camera, Feed
from livegrain_workers.player.sender import Sender

LINGER_S = 0.5  # for the verdict on the last frames
_PASSIVE = {"mode": "continuous", "challenge": False}  # a file cannot answer a challenge


@dataclass(frozen=True)
class Update:
    """`t_s` is the position in the feed. `event` is all that a page would have been told."""

    session: str
    t_s: float
    state: str
    authenticated: bool
    event: dict[str, Any]


@dataclass(frozen=True)
class Player:
    url: str
    session: str
    resume_key: str

    @classmethod
    async def join(cls, url: str, *, key: str | None = None, token: str | None = None) -> Self:
        """Join with `token`, or create a passive session: with `key`, or else as the demo."""
        if token is None and key is None and not _is_loopback(url):
            raise InputError(f"{url} is not on this machine: set LIVEGRAIN_API_KEY or give --token")
        async with _client(url) as client:
            api = Api(url, client)
            if token is None:
                path = "/v1/sessions" if key else "/demo/sessions"
                token = (await api.call("POST", path, key, _PASSIVE)).get("token")
            joined = await api.call("POST", "/v1/browser/join", body={"token": token})
        if not {"session", "resume_key"} <= joined.keys():
            raise InputError(f"{url} does not answer like a livegrain server")
        return cls(url, joined["session"], joined["resume_key"])

    async def camera(self, frames: Iterable[Frame], codec: Codec) -> Camera:
        """A feed of `frames` at the size, frame rate and bitrate that the server asks for."""
        async with _client(self.url) as client:
            video = (await self._config(Api(self.url, client)))["video"]
        pixels = video["width"] * video["height"]
        return Camera(frames, codec, video["fps"], video["bitrate"], pixels)

    async def play(
        self,
        feed: Feed,
        on_update: Callable[[Update], None] | None = None,
        on_offer: Callable[[], None] = lambda: None,
    ) -> None:
        """Send `feed` until it or the session ends. Playing again is a reconnection."""
        async with _client(self.url) as client:
            api = Api(self.url, client)
            config = await self._config(api)
            ice_servers = [RTCIceServer(**server) for server in config["ice_servers"]]
            async with Sender(feed, ice_servers) as sender:
                offer = {"sdp": await sender.offer()}
                on_offer()
                answer = await api.call("POST", "/v1/browser/offer", self.resume_key, offer)
                await sender.connect(answer["sdp"])
                if on_update is None:
                    await sender.finished()
                else:
                    await self._watch(api, sender, on_update)

    async def _config(self, api: Api) -> dict[str, Any]:
        return await api.call("GET", "/v1/browser/config", self.resume_key)

    async def _watch(self, api: Api, sender: Sender, on_update: Callable[[Update], None]) -> None:
        async def listen() -> None:
            async for event in api.events("/v1/browser/events", self.resume_key):
                state, authenticated = event["state"], event["authenticated"]
                on_update(Update(self.session, sender.elapsed_s, state, authenticated, event))
                if state == "ended":
                    return
            raise UnavailableError(f"{self.url} stopped sending the session's events")

        listening, sending = asyncio.create_task(listen()), asyncio.create_task(sender.finished())
        try:
            await asyncio.wait([listening, sending], return_when=asyncio.FIRST_COMPLETED)
            # A session that ends also drops its video, and that is no failure.
            await asyncio.wait([listening], timeout=LINGER_S)
            (listening if listening.done() else sending).result()
        finally:
            for task in (listening, sending):
                task.cancel()
                with contextlib.suppress(asyncio.CancelledError, LivegrainError):
                    await task


def _is_loopback(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = None
    if parts is None or parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{url} is not a URL like http://127.0.0.1:8000")
    try:
        return ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return parts.hostname == "localhost"


@functools.cache
def _trust() -> ssl.SSLContext:
    """Loading the certificates takes longer than the rest of a session's set-up."""
    return httpx.create_ssl_context()


def _client(url: str) -> httpx.AsyncClient:
    # A proxy named in the environment cannot reach this machine's loopback.
    return httpx.AsyncClient(verify=_trust(), trust_env=not _is_loopback(url))
