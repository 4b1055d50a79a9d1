import av
import numpy as np
import pytest

from livegrain_workers.player.feed import Camera, Recording
from testbed.footage import scenery


def pictures(chunks, codec="h264"):
    decoder = av.CodecContext.create(codec, "r")
    return [decoder.decode(av.Packet(chunk.data))[0].to_ndarray() for chunk in chunks]


def test_a_camera_thins_and_shrinks_like_a_browser():
    chunks = list(Camera(scenery(0.5, fps=60, width=1280, height=960)).chunks())
    assert np.diff([chunk.time_s for chunk in chunks]).mean() == pytest.approx(1 / 8, abs=0.005)
    assert pictures(chunks)[0].shape == (480 * 3 // 2, 640)


@pytest.mark.parametrize("codec", ["h264", "vp8"])
def test_a_camera_makes_a_key_frame_on_request(codec):
    camera = Camera(scenery(1), codec)
    chunks = camera.chunks()
    kinds = [next(chunks).is_keyframe, next(chunks).is_keyframe]
    camera.request_keyframe()
    kinds += [next(chunks).is_keyframe, next(chunks).is_keyframe]
    assert kinds == [True, False, True, False]


def test_a_recording_plays_its_frames_and_goes_on_for_as_long_as_asked():
    frames = scenery(4 / 15)
    recording = Recording.of(frames, fps=15)
    chunks = list(recording.loop(2).chunks())
    nearest = [
        int(np.argmin([np.abs(picture - frame.i420().astype(int)).mean() for frame in frames]))
        for picture in pictures(chunks)
    ]
    assert nearest[:4] == [0, 1, 2, 3]
    assert [chunk.time_s for chunk in chunks] == pytest.approx(np.arange(30) / 15)
    assert list(recording.loop(2).chunks()) == chunks


def test_a_recording_answers_a_request_with_a_key_frame_and_keeps_time():
    loop = Recording.of(scenery(1), fps=15, keyframe_every_s=0.4).loop()
    chunks = loop.chunks()
    assert [next(chunks).is_keyframe for _ in range(8)] == [n in (0, 6) for n in range(8)]
    loop.request_keyframe()
    chunk = next(chunks)
    assert (chunk.is_keyframe, chunk.time_s) == (True, 8 / 15)
