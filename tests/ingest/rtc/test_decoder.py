import random

import pytest
from aiortc.codecs.base import EncoderConfig
from aiortc.codecs.h264 import H264Encoder
from aiortc.codecs.vpx import Vp8Encoder
from av import Packet, VideoFrame

from livegrain.video.codec import camera_encoder
from livegrain_workers.ingest.rtc.decoder import Decoder
from livegrain_workers.ingest.rtc.limits import Closure, Hangup
from livegrain_workers.player.feed import Camera
from testbed.footage import scenery

pytestmark = pytest.mark.parametrize("codec", ["h264", "vp8"])


def packed(codec, data):
    packer, packet = {"h264": H264Encoder, "vp8": Vp8Encoder}[codec](), Packet(data)
    packet.pts, packet.time_base = 0, 1
    return packer.pack(packet, config=EncoderConfig(max_payload_size=1100))[0]


def payloads(codec, width=320, height=240, count=3):
    """Each frame's RTP payloads, the first being a key frame's."""
    camera = Camera(scenery(count / 15, width=width, height=height), codec, 15, max_pixels=10**8)
    return [packed(codec, chunk.data) for chunk in camera.chunks()]


def test_nothing_is_decoded_from_an_error_until_the_next_key_frame(codec):
    key, second, third = payloads(codec)
    decoder = Decoder(codec, 320 * 240)
    assert decoder.decode(second) is None
    assert decoder.decode(key).width == 320
    assert decoder.decode([second[0][:6]]) is None
    assert decoder.decode(third) is None
    assert decoder.decode(key) is not None
    assert decoder.decode(second) is not None


@pytest.mark.parametrize("size", [(322, 240), (3840, 2160)])
def test_a_frame_past_the_size_limit_ends_the_connection(codec, size):
    decoder = Decoder(codec, 320 * 240)
    assert decoder.decode(payloads(codec)[0]) is not None
    with pytest.raises(Hangup, match=Closure.FRAME_TOO_LARGE):
        decoder.decode(payloads(codec, *size, count=1)[0])


@pytest.mark.parametrize("size", [(1, 240), (240, 1), (2, 240), (14, 14)])
def test_a_sliver_of_a_frame_ends_the_connection(codec, size):
    if codec == "h264":  # whose sides are even
        size = [side + side % 2 for side in size]
    encoder = camera_encoder(codec, *size, 15, None)
    (packet,) = encoder.encode(VideoFrame(*size, "yuv420p"))
    with pytest.raises(Hangup, match=Closure.FRAME_TOO_SMALL):
        Decoder(codec, 320 * 240).decode(packed(codec, bytes(packet)))


def test_damaged_payloads_never_stop_a_later_key_frame(codec):
    frames, rng = payloads(codec), random.Random(0)
    for _ in range(100):
        decoder = Decoder(codec, 16384**2)
        decoder.decode(frames[0])
        damaged = bytearray(frames[1][0][: rng.randrange(1, 400)])
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        decoder.decode([bytes(damaged)])
        assert decoder.decode(frames[0]) is not None
