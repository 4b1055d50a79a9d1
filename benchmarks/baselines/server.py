"""A stock aiortc server: `python -m benchmarks.baselines.server JUDGE WEIGHTS`.

It prints its port. POST / takes an offer, and GET / tells how much work has been done.
"""

import asyncio
import contextlib
import socket
import sys
from pathlib import Path

import uvicorn
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.mediastreams import MediaStreamError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from benchmarks.baselines.judges import JUDGES
from livegrain_workers.ingest.rtc.internals import gather_loopback_too


def main(judge_name: str, weights: str) -> None:
    judges = JUDGES[judge_name](Path(weights))
    done = {"frames": 0, "scores": 0}
    kept = []

    async def consume(track: MediaStreamTrack) -> None:
        judge = judges.session()
        with contextlib.suppress(MediaStreamError):
            while True:
                score = judge(await track.recv())
                done["frames"] += 1
                done["scores"] += score is not None

    async def handle(request: Request) -> Response:
        if request.method == "GET":
            return JSONResponse(done)
        connection = RTCPeerConnection(RTCConfiguration([]))
        offer = RTCSessionDescription((await request.body()).decode(), "offer")
        await connection.setRemoteDescription(offer)
        (receiver,) = connection.getReceivers()
        gather_loopback_too(receiver.transport)
        await connection.setLocalDescription(await connection.createAnswer())
        kept.append((connection, asyncio.create_task(consume(receiver.track))))
        return PlainTextResponse(connection.localDescription.sdp)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = Starlette(routes=[Route("/", handle, methods=["GET", "POST"])])
    uvicorn.Server(uvicorn.Config(app, loop="uvloop", log_level="error")).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
