"""A media server with no API in front of it, and a lossy wire to put before it."""

import asyncio
import contextlib
import re
import socket
import time
from dataclasses import dataclass, field

from livegrain_workers.ingest.rtc.server import MediaConfig, MediaServer
from livegrain_workers.player.sender import Sender

PATIENCE_S = 60


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@dataclass
class Received:
    frames: list = field(default_factory=list)
    closures: list = field(default_factory=list)
    peer: object = None

    @classmethod
    async def accept(cls, server, offer):
        received = cls()
        received.peer = await server.accept(offer, received.frames.append, received.closures.append)
        return received


@contextlib.asynccontextmanager
async def media_server(**settings):
    # Generous, so that a busy machine trips only the limit that a test sets for itself.
    patient = {"connect_timeout_s": PATIENCE_S, "silence_timeout_s": PATIENCE_S}
    server = MediaServer(MediaConfig(**patient | settings), time.monotonic)
    await server.start()
    try:
        yield server
    finally:
        await server.close()


@contextlib.asynccontextmanager
async def sending(server, feed, wire=None):
    """Yields what the server receives of `feed`, and the sender."""
    async with Sender(feed) as sender:
        received = await Received.accept(server, await sender.offer())
        answer = received.peer.answer_sdp
        await sender.connect(wire.divert(answer) if wire else answer)
        yield received, sender


class Wire:
    """A UDP relay on loopback that forwards a datagram only if `passes(datagram)`."""

    def __init__(self, server, passes):
        self.passes = passes
        self._server = ("127.0.0.1", server.port)
        self._front = self._socket(self._forward)
        self._backs = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self._front, *self._backs.values()):
            asyncio.get_running_loop().remove_reader(each)
            each.close()

    def divert(self, answer):
        return re.sub(r"\d+ typ host", f"{self._front.getsockname()[1]} typ host", answer)

    def _socket(self, handle):
        udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        udp.bind(("127.0.0.1", 0))
        asyncio.get_running_loop().add_reader(udp, lambda: handle(*udp.recvfrom(2000)))
        return udp

    def _forward(self, datagram, source):
        if source not in self._backs:
            self._backs[source] = self._socket(
                lambda reply, _: self.passes(reply) and self._front.sendto(reply, source)
            )
        if self.passes(datagram):
            self._backs[source].sendto(datagram, self._server)


def is_video(datagram):
    return datagram[0] >> 6 == 2 and not 192 <= datagram[1] <= 223
