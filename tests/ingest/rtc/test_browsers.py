"""Real browsers against the media server alone."""

import asyncio
import contextlib
import os
import random
import signal
import socket
from pathlib import Path

import pytest
import uvicorn
from prometheus_client import REGISTRY
from starlette.applications import Starlette
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route

from testbed.browser import program, quiet_flags
from testbed.media import Received, Wire, is_video, media_server, until
from tests.support.firefox import firefox


def chromium(profile):
    found = program("chromium", "chromium-browser", "google-chrome")
    flags = ["--headless", "--no-sandbox", "--disable-features=WebRtcHideLocalIpsWithMdns"]
    return [found, *quiet_flags(), *flags, f"--user-data-dir={profile}"]


@contextlib.asynccontextmanager
async def browser_sending(command, server, divert=str):
    connections = []

    async def page(request):
        if request.method == "GET":
            return FileResponse(Path(__file__).with_name("sender.html"))
        connections.append(await Received.accept(server, (await request.body()).decode()))
        return PlainTextResponse(divert(connections[-1].peer.answer_sdp))

    app = Starlette(routes=[Route("/", page, methods=["GET", "POST"])])
    site = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        serving = asyncio.create_task(site.serve([listener]))
        browser = await asyncio.create_subprocess_exec(*command, url, start_new_session=True)
        try:
            await until(lambda: connections)
            yield connections[0]
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
            await browser.wait()
            site.should_exit = True
            await serving


def count(name, **labels):
    return REGISTRY.get_sample_value(f"livegrain_{name}_total", labels) or 0


@pytest.mark.parametrize(("launch", "codec"), [(chromium, "h264"), (firefox, "vp8")])
async def test_a_browser_sends_whole_frames_at_the_bitrate_asked_for(launch, codec, tmp_path):
    async def totals_after(frames):
        await until(lambda: count("received_frames", codec=codec) >= frames)
        return count("received_frames", codec=codec), count("received_bytes")

    frames, _ = await totals_after(0)
    async with media_server() as server, browser_sending(launch(tmp_path), server) as received:
        frames, received_bytes = await totals_after(frames + 20)
        later_frames, later_bytes = await totals_after(frames + 25)
    assert {(frame.width, frame.height) for frame in received.frames} == {(640, 480)}
    # Left to themselves, browsers start below 300 kbit/s, which is 2,500 bytes a frame.
    assert (later_bytes - received_bytes) / (later_frames - frames) > 3700


async def test_chromium_repairs_losses_and_sends_a_key_frame_on_request(tmp_path):
    rng, lost = random.Random(1), count("lost_packets")
    async with media_server() as server:
        with Wire(server, lambda datagram: not is_video(datagram) or rng.random() > 0.05) as wire:
            async with browser_sending(chromium(tmp_path), server, wire.divert) as received:
                await until(lambda: len(received.frames) >= 30 and count("lost_packets") > lost)
                wire.passes, lossy = (lambda datagram: not is_video(datagram)), wire.passes
                await asyncio.sleep(1)
                wire.passes, before = lossy, len(received.frames)
                await until(lambda: len(received.frames) >= before + 30)
                assert not received.closures
