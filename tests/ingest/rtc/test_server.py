"""The media server against aiortc's own sender, on loopback."""

import asyncio
import gc
import itertools
import random
import re
import socket
import time
import weakref

import av
import numpy as np
import pytest
from aioice import stun

from livegrain.errors import UnavailableError
from livegrain.video import Frame
from livegrain_workers.ingest.rtc import peer as peer_module
from livegrain_workers.ingest.rtc import receiver
from livegrain_workers.ingest.rtc import server as server_module
from livegrain_workers.ingest.rtc.decoder import Decoder
from livegrain_workers.player.feed import Camera, Recording
from livegrain_workers.player.sender import Sender
from testbed.footage import joined, scenery
from testbed.media import Received, Wire, is_video, media_server, sending, until


@pytest.fixture(scope="module")
def recordings():
    return {codec: Recording.of(scenery(1), codec, 30, 3_000_000) for codec in ("h264", "vp8")}


@pytest.fixture(scope="module")
def recording():
    return Recording.of(scenery(1))


def decoded(recording, seconds):
    decoder = av.CodecContext.create(recording.codec, "r")
    pictures = (
        decoder.decode(av.Packet(chunk.data))[0] for chunk in recording.loop(seconds).chunks()
    )
    return [Frame.from_av(picture, 0, 0).i420().tobytes() for picture in pictures]


@pytest.fixture
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as opened:
        opened.bind(("127.0.0.1", 0))
        opened.setblocking(False)
        yield opened


async def test_peers_on_one_port_each_get_exactly_their_own_frames(recordings):
    async def play(recording):
        async with sending(server, recording.loop(1)) as (received, _):
            await until(lambda: len(received.frames) == 30)
        await until(lambda: received.closures)
        assert [frame.i420().tobytes() for frame in received.frames] == decoded(recording, 1)
        assert received.closures == ["left"]

    async with media_server() as server:
        await asyncio.gather(*map(play, recordings.values()))


@pytest.mark.parametrize("codec", ["h264", "vp8"])
async def test_loss_in_both_directions_is_repaired_and_damages_no_frame(recordings, codec):
    rng, feed = random.Random(3), recordings[codec].loop()
    keyframe_requests, lost = [], []
    feed.request_keyframe = lambda: keyframe_requests.append(len(received.frames))

    def passes(datagram):
        if received.frames and rng.random() < 0.05:
            lost.append(datagram)
            return False
        return True

    received = Received()
    async with media_server() as server:
        with Wire(server, passes) as wire:
            async with sending(server, feed, wire) as (received, _):
                await until(lambda: len(received.frames) >= 50 and sum(map(is_video, lost)) >= 3)
    sound = decoded(recordings[codec], received.frames[-1].time_s + 2)
    assert all(frame.i420().tobytes() in sound for frame in received.frames)
    # Without repair, nothing would be decoded from the first loss until the next key frame.
    assert len(keyframe_requests) < sum(map(is_video, lost))


async def test_a_handshake_that_loses_packets_still_completes(recording):
    count = itertools.count()
    async with media_server() as server:
        with Wire(server, lambda data: not 20 <= data[0] < 64 or next(count) not in (1, 2)) as wire:
            async with sending(server, recording.loop(), wire) as (received, _):
                await until(lambda: received.frames)


async def test_video_resumes_from_a_requested_key_frame_after_an_outage():
    async with media_server() as server:
        with Wire(server, bool) as wire:
            async with sending(server, Camera(scenery(60, width=64, height=48)), wire) as (got, _):
                await until(lambda: got.frames)
                seen = set()

                def lose_for_good(datagram):
                    if is_video(datagram) and len(seen) < 2:
                        seen.add(datagram[2:4])
                    return datagram[2:4] not in seen

                wire.passes = lose_for_good
                await until(lambda: seen)
                before = len(got.frames)
                await until(lambda: len(got.frames) > before + 3)
    assert np.diff([frame.time_s for frame in got.frames]).max() > 0.15


@pytest.mark.parametrize("codec", ["h264", "vp8"])
async def test_the_frame_size_can_change_and_turn_upright(codec):
    frames = joined(scenery(0.2), scenery(0.2, width=180, height=322))
    camera = Camera(frames, codec, 15)
    async with media_server() as server, sending(server, camera) as (received, _):
        await until(lambda: len(received.frames) == 6)
    assert [(each.width, each.height) for each in received.frames[2:4]] == [(320, 240), (180, 322)]


async def test_video_that_waited_in_the_socket_keeps_its_time_of_arrival(recording):
    def pause_after_sending(datagram):
        if is_video(datagram) and not paused:
            paused.append(None)
            asyncio.get_running_loop().call_soon(pause)
        return True

    def pause():
        time.sleep(0.5)
        paused.append(time.monotonic())

    paused, tiny = [], Recording.of(scenery(0.2, width=16, height=16))
    async with media_server() as server:
        with Wire(server, pause_after_sending) as wire:
            async with sending(server, tiny.loop(), wire) as (received, _):
                await until(lambda: received.frames)
    assert received.frames[0].arrived_s < paused[1] - 0.49


@pytest.mark.parametrize(
    ("limit", "forced", "reason"),
    [
        ({"max_pixels": 320 * 240}, {"frames": scenery(0.1, width=640)}, "frame_too_large"),
        ({}, {"fps": 200}, "frame_rate_too_high"),
        ({"max_bitrate_bps": 400_000}, {"bitrate_bps": 20_000_000}, "bitrate_too_high"),
    ],
    ids=["size", "rate", "bitrate"],
)
async def test_a_sender_past_a_limit_is_dropped_and_its_neighbour_is_not(limit, forced, reason):
    noise = np.random.default_rng(0).integers(0, 255, (4, 240, 320, 3), np.uint8)
    frames = forced.get("frames") or [Frame.from_rgb(rgb, n / 15) for n, rgb in enumerate(noise)]
    fast = Recording.of(
        frames, fps=forced.get("fps", 15), bitrate_bps=forced.get("bitrate_bps", 10**5)
    )
    polite = Recording.of(scenery(1), bitrate_bps=200_000)
    async with media_server(**limit) as server, sending(server, polite.loop()) as (neighbour, _):
        async with sending(server, fast.loop()) as (received, sender):
            with pytest.raises(UnavailableError, match="closed the video"):
                await sender.finished()
        before = len(neighbour.frames)
        await until(lambda: len(neighbour.frames) > before + 2)
        assert (received.closures, neighbour.closures) == ([reason], [])


async def test_a_stream_that_is_too_costly_to_decode_is_dropped(recording, monkeypatch):
    monkeypatch.setattr(receiver, "MAX_DECODING_SHARE", 1e-4)
    async with media_server() as server, sending(server, recording.loop()) as (received, _):
        await until(lambda: received.closures)
    assert received.closures == ["decoding_too_costly"]


async def test_a_sender_that_stops_sending_is_dropped(recording):
    async with (
        media_server(silence_timeout_s=0.5) as server,
        sending(server, recording.loop(0.2)) as (received, _),
    ):
        await until(lambda: received.closures)
    assert received.closures == ["silent"]


async def test_nothing_is_sent_to_an_address_that_an_offer_names(recording, udp):
    async with media_server(connect_timeout_s=0.5) as server, Sender(recording.loop()) as sender:
        named = f"a=candidate:1 1 udp 1 127.0.0.1 {udp.getsockname()[1]} typ host"
        offer = re.sub("a=candidate:.*host", named, await sender.offer())
        received = await Received.accept(server, offer)
        await until(lambda: received.closures)
    assert received.closures == ["never_connected"]
    with pytest.raises(BlockingIOError):
        udp.recv(1500)


async def test_only_a_check_with_the_answers_password_is_answered(recording, udp):
    async with media_server() as server, sending(server, recording.loop()) as (received, _):
        credentials, rng = received.peer.credentials, random.Random(0)
        for _ in range(200):
            junk = rng.choice([b"", b"\0\1", b"\x16", b"\x80"]) + rng.randbytes(rng.randrange(60))
            udp.sendto(junk, ("127.0.0.1", server.port))
        for password in ("wrong", credentials.password):
            attributes = {"USERNAME": f"{credentials.ufrag}:x"}
            check = stun.Message(stun.Method.BINDING, stun.Class.REQUEST, attributes=attributes)
            check.add_message_integrity(password.encode())
            udp.sendto(bytes(check), ("127.0.0.1", server.port))
        reply = stun.parse_message(await asyncio.get_running_loop().sock_recv(udp, 1500))
        assert reply.transaction_id == check.transaction_id
        assert reply.attributes["XOR-MAPPED-ADDRESS"] == udp.getsockname()
        assert not received.closures


async def test_a_certificate_other_than_the_offers_is_refused(recording):
    async with media_server() as server, Sender(recording.loop()) as sender:
        offer = re.sub(
            r"(fingerprint:sha-256 )\S+", r"\g<1>" + ":".join(["00"] * 32), await sender.offer()
        )
        received = await Received.accept(server, offer)
        connecting = asyncio.create_task(sender.connect(received.peer.answer_sdp))
        await until(lambda: received.closures)
        connecting.cancel()
    assert (received.closures, received.frames) == (["handshake_failed"], [])


async def test_a_failing_callback_ends_its_own_peer_only(recording, caplog):
    async with media_server() as server, sending(server, recording.loop()) as (neighbour, _):
        async with Sender(recording.loop()) as sender:
            closures = []
            peer = await server.accept(await sender.offer(), lambda _: 1 / 0, closures.append)
            await sender.connect(peer.answer_sdp)
            await until(lambda: closures)
            await peer.close()
        assert (closures, neighbour.closures) == (["internal_error"], [])
    assert neighbour.closures == ["closed"]
    assert "ZeroDivisionError" in caplog.text


async def test_a_poll_that_keeps_failing_shows_and_video_resumes(recording, monkeypatch, caplog):
    monkeypatch.setattr(server_module, "STUCK_AFTER_S", 0.1)
    async with media_server() as server, sending(server, recording.loop()) as (received, _):
        await until(lambda: received.frames)
        assert not server.stuck
        with monkeypatch.context() as broken:
            broken.setattr(server_module.MediaPort, "read", lambda *_: 1 / 0)
            await until(lambda: server.stuck)
        before = len(received.frames)
        await until(lambda: len(received.frames) > before + 2)
        assert (server.stuck, received.closures) == (False, [])
    assert caplog.text.count("could not be polled") == 1


async def test_a_packet_that_raises_costs_nothing_else(recording, udp, monkeypatch, caplog):
    monkeypatch.setattr(server_module, "STUCK_AFTER_S", 0)
    async with media_server() as server, sending(server, recording.loop()) as (received, _):
        monkeypatch.setattr(server_module, "read_check", lambda _: 1 / 0)

        def flowing():
            udp.sendto(bytes(20), ("127.0.0.1", server.port))
            assert not server.stuck
            return len(received.frames) > 5

        await until(flowing)
    assert "ZeroDivisionError" in caplog.text


async def test_a_closed_peer_and_its_frames_are_freed_without_a_collection(recording):
    gc.collect()
    gc.disable()
    try:
        async with media_server() as server, sending(server, recording.loop()) as (received, _):
            await until(lambda: received.frames)
            kept = [weakref.ref(each) for each in (received.peer, received.peer.dtls)]
            await received.peer.close()
            received.peer = None
            received.frames.clear()
            assert [each() for each in kept] == [None, None]
            gc.set_debug(gc.DEBUG_SAVEALL)
            gc.collect()
            assert not any(isinstance(each, av.VideoFrame | Decoder) for each in gc.garbage)
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


async def test_video_too_old_to_count_is_not_decoded(recording, monkeypatch):
    monkeypatch.setattr(peer_module, "MAX_AGE_S", -1)
    async with media_server() as server, sending(server, recording.loop()) as (received, _):
        await until(lambda: received.peer.heard_s > 0)
        assert not received.frames
        monkeypatch.undo()
        await until(lambda: received.frames)
