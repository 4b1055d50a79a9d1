"""Real footage over real WebRTC, through every role."""

import asyncio
import contextlib
import io
import re
import shutil

import psutil
import pytest
from PIL import Image

from livegrain import Client, analyze
from livegrain.analysis.recordings import Reference
from livegrain.api.client import ApiError
from livegrain_workers.player.feed import Recording
from livegrain_workers.player.session import Player
from testbed.footage import clip, scenery
from testbed.redis import redis_server
from testbed.server import serve
from testbed.sface import sface_folder

RECORDING, SAME_PERSON, OTHER_PERSON = "long/s01-1.mp4", "s01/live-01.mp4", "s04/live-03.mp4"


def photo(frame):
    file = io.BytesIO()
    Image.fromarray(frame.rgb()).save(file, "JPEG", quality=90)
    return file.getvalue()


@pytest.fixture(scope="module")
def recording(corpus):
    return Recording.of(corpus / RECORDING, "h264", seconds=12)


@pytest.fixture(scope="module")
def whole():
    with serve(env={"LIVEGRAIN_MATCHER_DIR": sface_folder()}) as server:
        yield server, Client(server.url, server.key)


async def play_until(server, session, recording, **expected):
    player = await Player.join(server.url, token=session.token)
    playing = asyncio.create_task(player.play(recording.loop(60), lambda _: None))
    try:
        return await asyncio.to_thread(server.wait_for, session.id, **expected)
    finally:
        playing.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await playing


async def test_a_check_passes_and_keeps_a_frame_only_on_request(whole, recording):
    server, client = whole
    plain = client.create_session("check", match="first_face", challenge=False)
    kept = client.create_session("check", keep_best_frame_s=600, challenge=False)
    await asyncio.gather(*(play_until(server, s, recording, result="live") for s in (plain, kept)))
    assert Image.open(io.BytesIO(client.best_frame(kept.id))).format == "JPEG"
    client.end_session(kept.id, erase=True)
    for session in (plain, kept):
        with pytest.raises(ApiError, match="404"):
            client.best_frame(session.id)


async def test_a_reference_photo_admits_its_person_and_no_other(whole, recording, corpus):
    server, client = whole
    same, other = (
        client.create_session(
            "continuous", challenge=False, reference_photo=photo(clip(corpus / path, 0, 1)[5])
        )
        for path in (SAME_PERSON, OTHER_PERSON)
    )
    await asyncio.gather(
        play_until(server, same, recording, authenticated=True),
        play_until(server, other, recording, state="different_person"),
    )
    assert client.timeline(other.id).authenticated_share == 0
    with pytest.raises(ApiError, match="no face"):
        client.create_session("check", reference_photo=photo(next(iter(scenery(1)))))


async def test_a_recording_that_ignores_the_challenge_is_never_authenticated(whole, recording):
    server, client = whole
    session = client.create_session("check", lifetime_s=12)
    ended = await play_until(server, session, recording, state="ended")
    assert (ended["result"], ended["challenge"]["status"]) == ("inconclusive", "failed")
    timeline = client.timeline(session.id)
    assert (timeline.coverage > 0, timeline.authenticated_share) == (True, 0)


def test_analyze_takes_a_reference_too(corpus, tmp_path):
    path = tmp_path / "reference.jpg"
    path.write_bytes(photo(clip(corpus / SAME_PERSON, 0, 1)[5]))
    reference = Reference(path, sface_folder())
    assert analyze(corpus / "s01/live-02.mp4", reference=reference).timeline[-1].authenticated
    timeline = analyze(corpus / OTHER_PERSON, reference=reference).timeline
    assert timeline[-1].state == "different_person"
    assert not any(span.authenticated for span in timeline)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
async def test_a_whole_session_contacts_only_its_redis_and_its_peer(recording, tmp_path):
    trace = tmp_path / "trace"
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-D", "-f", "--seccomp-bpf", "-s", "0", "-e", calls, "-o", trace]
    env = {"LIVEGRAIN_MATCHER_DIR": sface_folder()}
    with redis_server() as redis, serve(redis.url, env, prefix=strace) as server:
        session = Client(server.url, server.key).create_session("continuous", challenge=False)
        playing = asyncio.create_task(play_until(server, session, recording, authenticated=True))
        allowed = {("127.0.0.1", redis.port)}
        while not playing.done():  # the peer is this process
            allowed |= {tuple(c.laddr) for c in psutil.Process().net_connections("udp")}
            await asyncio.sleep(0.1)
        await playing
    found = re.findall(r'_port=htons\((\d+)\).*?"([^"]+)"', trace.read_text())
    contacted = {(address, int(port)) for port, address in found}
    assert len(contacted) >= 2
    assert contacted <= allowed
