import random

import pytest

from livegrain.errors import InputError, SetupError
from livegrain_workers.ingest.rtc.sdp import read_offer
from testbed.media import Received, media_server

HEAD = "v=0\r\no=- 1 2 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\na=group:BUNDLE 0\r\n"
VIDEO = f"""m=video 9 UDP/TLS/RTP/SAVPF 96 98 100 102 104
c=IN IP4 0.0.0.0
a=ice-ufrag:abcd
a=ice-pwd:0123456789012345678901
a=fingerprint:sha-256 {":".join(["AB"] * 32)}
a=setup:actpass
a=mid:0
a=sendonly
a=rtcp-mux
a=rtpmap:96 VP8/90000
a=rtpmap:98 H264/90000
a=fmtp:98 packetization-mode=0;profile-level-id=42e01f
a=rtpmap:100 H264/90000
a=fmtp:100 packetization-mode=1;profile-level-id=640c1f
a=rtpmap:102 H264/90000
a=fmtp:102 packetization-mode=1;profile-level-id=42e01f
a=rtpmap:104 AV1/90000
""".replace("\n", "\r\n")
OFFER = HEAD + VIDEO


@pytest.mark.parametrize(
    ("formats", "chosen"), [("96 98 100 102", 102), ("96 98 100", 100), ("104 98 96", 96)]
)
def test_the_cheapest_usable_codec_is_chosen(formats, chosen):
    assert read_offer(OFFER.replace("96 98 100 102 104", formats)).payload_type == chosen


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ("", "not SDP"),
        ('{"sdp": "v=0"}', "not SDP"),
        (HEAD, "one video track"),
        (OFFER + VIDEO, "one video track"),
        (OFFER.replace("m=video", "m=audio"), "one video track"),
        (OFFER.replace("m=video 9", "m=video nine"), "malformed"),
        (OFFER.replace("sendonly", "recvonly"), "sends nothing"),
        (OFFER.replace("a=ice-pwd", "a=other"), "ICE credentials"),
        (OFFER.replace("actpass", "passive"), "a=setup"),
        (OFFER.replace("sha-256", "md5"), "fingerprint"),
        (OFFER.replace("a=mid:0", "a=mid:<b>"), "a=mid"),
        (OFFER.replace("96 98 100 102 104", "98 104"), "neither H.264"),
        (OFFER + "a=x\r\n" * 10_000, "too large"),
        (OFFER + "a=rtpmap:96 VP8/90000\r\n" * 200, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_offer_is_refused_with_its_cause(offer, cause):
    with pytest.raises(InputError, match=cause):
        read_offer(offer)


def test_a_damaged_offer_is_read_or_refused_in_one_line():
    rng, refusals = random.Random(0), []
    for _ in range(2000):
        start = rng.randrange(len(OFFER))
        filler = rng.choice(["", " ", "\n", ":", "/", "=", "-1", "9" * 30, "é", "\0"])
        try:
            read_offer(OFFER[:start] + filler + OFFER[start + rng.randrange(12) :])
        except InputError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 2000
    assert all(len(refusal.splitlines()) == 1 for refusal in refusals)


async def test_the_answer_announces_the_configured_address_and_rates():
    settings = {"announced_address": "127.0.0.7", "fps": 10, "bitrate_bps": 500_000}
    async with media_server(**settings) as server:
        answer = (await Received.accept(server, OFFER)).peer.answer_sdp
        (candidate,) = [line for line in answer.splitlines() if line.startswith("a=candidate")]
        assert candidate.endswith(f" 127.0.0.7 {server.port} typ host")
    assert "a=framerate:10\r\n" in answer
    assert "x-google-start-bitrate=500;" in answer


async def test_a_port_in_use_is_a_setup_error():
    async with media_server() as server:
        with pytest.raises(SetupError, match=f"UDP port {server.port}"):
            async with media_server(udp_port=server.port):
                pass
