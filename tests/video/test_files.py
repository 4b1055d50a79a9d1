import socket
import struct
import tracemalloc
from fractions import Fraction

import av
import numpy as np
import PIL.Image
import pytest
from av.video.reformatter import ColorRange, Colorspace
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from livegrain.errors import InputError
from livegrain.video import Frame, duration_s, read_frames
from testbed.footage import at, looped, scenery, write_video

RED, GREEN = (200, 40, 60), (50, 180, 90)


def picture(width=64, height=48):
    """Green, with a red corner at top left."""
    rgb = np.full((height, width, 3), GREEN, np.uint8)
    rgb[:20, :20] = RED
    return rgb


def encode(path, rgb, codec="libx264", pix_fmt="yuv420p", prepare=lambda stream: None, **colour):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=10)
        stream.height, stream.width, stream.pix_fmt = *rgb.shape[:2], pix_fmt
        frame = av.VideoFrame.from_ndarray(rgb, format="rgb24").reformat(format=pix_fmt, **colour)
        stream.codec_context.colorspace = frame.colorspace
        stream.codec_context.color_range = frame.color_range
        prepare(stream)
        for frame.pts in range(3):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_upright(frame):
    rgb = frame.rgb()
    np.testing.assert_allclose(rgb[8, 8], RED, atol=5)
    np.testing.assert_allclose(rgb[-8, -8], GREEN, atol=5)


def refusal(path):
    with pytest.raises(InputError) as raised:
        list(read_frames(path))
    message = str(raised.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message.removeprefix(f"{path}: ")


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "colour"),
    [
        ("libx264", "yuv420p", {}),
        ("libx264", "yuv420p10le", {}),
        ("libx264", "yuv444p", {}),
        ("libx264", "yuv420p", {"dst_colorspace": Colorspace.ITU709}),
        ("libx264", "yuv420p", {"dst_color_range": ColorRange.JPEG}),
        ("libvpx-vp9", "yuv420p", {"dst_colorspace": "ITU709", "dst_color_range": "JPEG"}),
        ("mjpeg", "yuvj422p", {"dst_color_range": ColorRange.JPEG}),
        ("ffv1", "bgr0", {}),
    ],
)
def test_every_pixel_format_gives_the_same_colours(tmp_path, codec, pix_fmt, colour):
    frames = list(read_frames(encode(tmp_path / "a.mkv", picture(), codec, pix_fmt, **colour)))
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.2])
    assert_upright(frames[0])


def test_grey_video_stays_grey(tmp_path):
    path = encode(tmp_path / "a.mkv", np.full((48, 64, 3), 90, np.uint8), "ffv1", "gray")
    np.testing.assert_allclose(next(read_frames(path)).rgb(), 90, atol=2)


def test_an_odd_size_loses_one_row_and_column(tmp_path):
    frame = next(read_frames(encode(tmp_path / "a.webm", picture(65, 49), "libvpx")))
    assert (frame.y.shape, frame.u.shape) == ((48, 64), (24, 32))
    assert_upright(frame)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotation_metadata_is_applied(tmp_path, degrees):
    stored = np.ascontiguousarray(np.rot90(picture(), -degrees // 90))
    path = encode(tmp_path / "a.mp4", stored, prepare=lambda s: s.set_display_rotation(degrees))
    frame = next(read_frames(path))
    assert (frame.width, frame.height) == (64, 48)
    assert_upright(frame)


@pytest.mark.parametrize("quarter_turns", range(4))
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_a_mirror_in_the_display_matrix_is_applied(tmp_path, quarter_turns, flip):
    """FFmpeg turns the stored picture, and then flips it."""
    stored = np.rot90(np.flip(picture(), int(flip == "hflip")), -quarter_turns)
    path = encode(
        tmp_path / "a.mov",
        np.ascontiguousarray(stored),
        prepare=lambda stream: stream.set_display_rotation(90 * quarter_turns, **{flip: True}),
    )
    frames = list(read_frames(path))
    assert len(frames) == 3
    for frame in frames:
        assert (frame.width, frame.height) == (64, 48)
        assert_upright(frame)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webm", {"live": "1"}),
        ("a.webm", {}),
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov+default_base_moof"}),
        ("a.mp4", {}),
        ("a.ts", {}),
    ],
)
def test_appended_recordings_are_all_read(tmp_path, caplog, name, options):
    path, widths = tmp_path / name, (96, 64, 96)
    codec = "libvpx" if name.endswith("webm") else "libx264"
    recordings = (scenery(2, width=width, height=48) for width in widths)
    data = [write_video(path, r, codec, muxer_options=options).read_bytes() for r in recordings]
    path.write_bytes(b"".join(data))
    frames = list(read_frames(path))
    assert [frame.width for frame in frames] == np.repeat(widths, 30).tolist()
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(90) / 15, abs=0.08)
    assert not caplog.text


def test_a_whole_webm_whose_header_says_too_much_is_read_with_a_warning(tmp_path, caplog):
    data = write_video(path := tmp_path / "a.webm", scenery(2)).read_bytes()
    at = data.index(b"\x44\x89\x88") + 3  # Duration, in milliseconds
    path.write_bytes(data[:at] + struct.pack(">d", 3500) + data[at + 8 :])
    assert len(list(read_frames(path))) == 30
    assert "the header says 3.5 s, but the file is whole and holds 2.0 s" in caplog.text


@pytest.mark.parametrize("then", [0, 1], ids=["alone", "followed by another"])
def test_a_recording_that_breaks_off_is_read_with_a_warning(tmp_path, caplog, then):
    path = write_video(tmp_path / "a.webm", scenery(2), muxer_options={"live": "1"})
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 3 // 4] + then * data)
    assert 10 < len(list(read_frames(path))) - 30 * then < 30
    assert f"{path}: the file is truncated" in caplog.text


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    frame = next(read_frames(encode(tmp_path / "a.mp4", picture(), prepare=widen)))
    assert (frame.width, frame.height) == (96, 48)


def test_a_variable_frame_rate_keeps_its_times_from_zero(tmp_path):
    times_s = np.cumsum([0] + [0.2] * 4 + [0.017] * 20 + [0.2] * 3)
    frames = [at(frame, 5 + t) for frame, t in zip(scenery(2), times_s, strict=False)]
    read = list(read_frames(write_video(tmp_path / "a.mkv", frames)))
    assert [frame.time_s for frame in read] == pytest.approx(times_s, abs=1e-3)


def test_a_webm_recording_with_no_duration_is_read_whole(tmp_path):
    path = write_video(tmp_path / "a.webm", scenery(2), muxer_options={"live": "1"})
    assert duration_s(path) is None
    assert len(list(read_frames(path))) == 30
    assert duration_s(write_video(tmp_path / "b.mp4", scenery(2))) == pytest.approx(2, abs=0.1)


def test_a_name_that_looks_like_a_protocol_is_a_file(tmp_path, monkeypatch):
    write_video(tmp_path / "a.mp4", scenery(0.2)).rename(tmp_path / "pipe:é,, %d.MP4")
    monkeypatch.chdir(tmp_path)
    assert len(list(read_frames("pipe:é,, %d.MP4"))) == 3


def test_numbered_frames_are_read_in_numeric_order(tmp_path):
    for number in (10, 2, 1):
        PIL.Image.new("L", (32, 32), 20 * number).save(tmp_path / f"frame{number}.png")
    (tmp_path / "notes.txt").write_text("not a frame")
    levels = [frame.rgb()[0, 0, 0] for frame in read_frames(tmp_path)]
    np.testing.assert_allclose(levels, [20, 40, 200], atol=2)


def test_a_still_is_turned_by_its_exif(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(picture())).save(tmp_path / "a.JPG", exif=exif, quality=98)
    (frame,) = read_frames(tmp_path / "a.JPG")
    assert_upright(frame)


def test_what_is_no_video_is_refused_in_one_line_and_in_silence(tmp_path, capfd):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("minutes of the meeting\n" * 99)
    (tmp_path / "folder").mkdir()
    assert refusal(tmp_path / "missing.mp4") == "no such file"
    assert refusal(tmp_path / "empty.mp4") == "the file is empty"
    assert "not a video" in refusal(tmp_path / "text.mp4")
    assert "folder" in refusal(tmp_path / "folder")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.wav", "pcm_s16le")])
def test_audio_alone_is_refused(tmp_path, name, codec):
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, rate=8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        sound.sample_rate = 8000
        container.mux([*stream.encode(sound), *stream.encode()])
    assert "only audio" in refusal(tmp_path / name)


@pytest.mark.parametrize("kept", [0.02, 0.5, 0.8])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.webm", {})]
)
def test_a_truncated_file_is_refused(tmp_path, name, options, kept):
    path = write_video(tmp_path / name, scenery(6, width=96, height=64), muxer_options=options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert "truncated" in refusal(path)


def test_a_frame_over_the_size_limit_is_refused(tmp_path):
    path = tmp_path / "a.y4m"
    path.write_bytes(b"YUV4MPEG2 W7680 H4320 F30:1 Ip C420jpeg\nFRAME\n")
    assert "7680x4320 is over the limit of 4096x2304" in refusal(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"),
        ("a.mp4", "ffconcat version 1.0\nfile '{url}'\n"),
        ("a.mp4", "ffconcat version 1.0\nfile real.mp4\n"),
    ],
)
def test_a_playlist_opens_nothing_that_it_names(tmp_path, name, text):
    write_video(tmp_path / "real.mp4", scenery(0.2))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"
        (tmp_path / name).write_text(text.format(url=url))
        assert "not a video" in refusal(tmp_path / name)
        assert refusal(url.replace("//", "/")) == "no such file"
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture(scope="module", params=["a.mp4", "a.webm"])
def small(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / request.param
    return write_video(path, scenery(0.5, width=48, height=32))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=8))
def test_a_damaged_file_gives_frames_in_order_or_an_input_error(small, tmp_path, damage):
    data = bytearray(small.read_bytes())
    for place, value in damage:
        data[int(place * len(data))] = value
    path = tmp_path / small.name
    path.write_bytes(data)
    try:
        times_s = [frame.time_s for frame in read_frames(path)]
    except InputError:
        assert refusal(path)
    else:
        assert times_s[0] == 0
        assert times_s == sorted(times_s)


def test_memory_does_not_grow_with_length(tmp_path):
    peaks = []
    for seconds in (4, 120):
        frames = looped(scenery(1, width=48, height=32), seconds)
        path = write_video(tmp_path / "a.mp4", frames)
        tracemalloc.start()
        assert sum(1 for _ in read_frames(path)) == 15 * seconds
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 50_000


def test_a_frame_survives_the_trip_to_an_encoder_and_back():
    frame = Frame.from_rgb(picture(70, 50))
    np.testing.assert_array_equal(Frame.from_av(frame.to_av(), 0, 0).i420(), frame.i420())
