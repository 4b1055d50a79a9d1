"""A person's page, with its video on a wire that a test can cut, thin and watch."""

import asyncio
import contextlib
import random
import re
import time
from types import SimpleNamespace

import httpx

from livegrain.errors import LivegrainError
from livegrain_workers.player.api import Api
from livegrain_workers.player.sender import Sender
from testbed.media import Wire, is_video
from testbed.server import PASSIVE


def http_client(**options):
    # Plain HTTP on loopback, and loading certificates would stall the senders.
    return httpx.AsyncClient(verify=False, trust_env=False, **options)


class Visitor:
    def __init__(self, recording, seed=0):
        self.session = self._resume_key = None
        self.loss = 0.0  # the share of packets that the wire drops, each way
        self.filming = True  # when false, the connection stays up and carries no video
        self.sent_s = []  # when each video packet had left the wire, by time.monotonic()
        self.url = None  # the replica that has the connection
        self._recording = recording
        self._random = random.Random(seed)
        self._hang_up = asyncio.Event()

    async def join(self, url, key, **request):
        async with http_client() as client:
            api = Api(url, client)
            made = await api.call("POST", "/v1/sessions", key, PASSIVE | request)
            joined = await api.call("POST", "/v1/browser/join", body={"token": made["token"]})
        self.session, self._resume_key = joined["session"], joined["resume_key"]
        return self

    async def offer(self, url, sdp):
        """The server's reply, whatever its status."""
        headers = {"authorization": f"Bearer {self._resume_key}"}
        async with http_client(headers=headers, timeout=30) as client:
            return await client.post(f"{url}/v1/browser/offer", json={"sdp": sdp})

    @contextlib.asynccontextmanager
    async def connected(self, url):
        """Raises `httpx.HTTPStatusError` if the offer is refused."""
        async with Sender(self._recording.loop()) as sender:
            reply = await self.offer(url, await sender.offer())
            answer = reply.raise_for_status().json()["sdp"]
            self.media_port = int(re.search(r"(\d+) typ host", answer)[1])
            with Wire(SimpleNamespace(port=self.media_port), self._passes) as wire:
                await sender.connect(wire.divert(answer))
                self.url = url
                try:
                    yield sender
                finally:
                    self.url = None
                    await sender.close()
                    await asyncio.sleep(0.05)  # for the goodbye to cross the wire

    async def stay(self, choose_url):
        """Connects again whenever the connection ends, until cancelled."""
        while True:
            self._hang_up.clear()
            with contextlib.suppress(httpx.HTTPError, LivegrainError):
                async with self.connected(choose_url()) as sender, asyncio.TaskGroup() as group:
                    watching = group.create_task(self._notice_end(sender))
                    await self._hang_up.wait()
                    watching.cancel()
                continue
            await asyncio.sleep(0.25)

    def reconnect(self):
        """aiortc takes 30 s to notice a dead server, so the test tells it."""
        self._hang_up.set()

    async def _notice_end(self, sender):
        with contextlib.suppress(LivegrainError):
            await sender.finished()
        self._hang_up.set()

    def _passes(self, datagram):
        if self._random.random() < self.loss:
            return False
        if not is_video(datagram):
            return True
        if self.filming:
            # Noted after it is sent, so that the time is never earlier than its arrival.
            asyncio.get_running_loop().call_soon(lambda: self.sent_s.append(time.monotonic()))
        return self.filming
