import shutil
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from livegrain import messages
from livegrain.errors import SetupError
from livegrain.spec import CaptureSpec, FeatureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract import observations
from livegrain.training.extract.extraction import Extraction, extract, fill_cache
from livegrain.video import Frame
from livegrain.video.codec import thinned, through_codec
from testbed.footage import at, fitted, scenery
from tests.support import marker

PAPER = CaptureSpec()


@pytest.fixture
def options(tmp_path):
    return Extraction(codecs=("none",), cache_dir=tmp_path / "cache", jobs=1)


@pytest.fixture
def clip(manifest):
    return Clip(manifest.with_name("a-live.mp4"), "live")


@pytest.fixture
def reads(monkeypatch):
    """The name of each file that is decoded."""
    names, read_frames = [], observations.read_frames
    monkeypatch.setattr(
        observations, "read_frames", lambda p: names.append(p.name) or read_frames(p)
    )
    return names


def windows(clip, options, capture=PAPER):
    return extract([clip], capture, options)[0].windows(capture.features)


@pytest.mark.parametrize("codec", ["vp8", "h264"])
def test_a_codec_gives_the_serving_rate_and_size_and_loses_detail(codec):
    noise = np.random.default_rng(0).integers(0, 40, (720, 1280, 1), np.uint8)
    rgb = fitted(scenery(0.1)[0], 1280, 720).rgb() // 2 + noise
    sent = [Frame.from_rgb(np.roll(rgb, 7 * n, 1), n / 30) for n in range(8)]
    good, poor = (list(through_codec(sent, codec, 15, b)) for b in (20_000_000, 100_000))
    assert [frame.time_s for frame in good] == [frame.time_s for frame in sent[::2]]
    assert {(frame.width, frame.height) for frame in good} == {(740, 416)}
    assert np.diff(poor[-1].y.astype(int)).std() < 0.7 * np.diff(good[-1].y.astype(int)).std()


@pytest.mark.parametrize("codec", ["vp8", "h264"])
def test_a_codec_follows_a_change_of_size(codec):
    sent = [at(f, n / 15) for n, f in enumerate(scenery(0.2) + scenery(0.2, width=90, height=160))]
    assert [f.y.shape for f in through_codec(sent, codec, 15)] == [f.y.shape for f in sent]


def test_thinning_twice_loses_nothing_more():
    times = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.12, 500))
    once = list(thinned((at(frame, t) for frame in scenery(0.07) for t in times), 15))
    assert len(once) < len(times)
    assert list(thinned(once, 15)) == once


def test_the_cache_goes_by_content(clip, manifest, options, reads, tmp_path):
    first = windows(clip, options)
    assert first.shape == (2, 16, 504)
    np.testing.assert_array_equal(first[0, 8:], first[1, :8])

    moved = Clip(shutil.copy(clip.path, tmp_path / "moved.mp4"), "replay")
    np.testing.assert_array_equal(windows(moved, options), first)
    assert reads == ["a-live.mp4"]

    shutil.copy(manifest.with_name("b-live.mp4"), moved.path)
    assert not np.array_equal(windows(moved, options), first)
    assert len(windows(replace(clip, max_frames=17), options)) == 1


def test_one_read_serves_every_codec_and_spec(clip, options, reads, tmp_path):
    specs = FeatureSpec(), FeatureSpec(lbp_points=8), FeatureSpec(window_frames=5, crop_px=64)
    captures = [CaptureSpec(spec) for spec in specs]
    options = replace(options, codecs=("h264", "vp8"))
    fill_cache([clip], captures, options)
    together = [windows(clip, options, capture) for capture in captures]
    assert reads == ["a-live.mp4"]
    for capture, found in zip(captures, together, strict=True):
        alone = replace(options, codecs=("h264",), cache_dir=tmp_path / "alone")
        assert len(found)
        np.testing.assert_array_equal(windows(clip, alone, capture), found)


def test_workers_give_what_one_process_gives(clip, manifest, options, tmp_path):
    clips = [clip, Clip(manifest.with_name("b-replay.mp4"), "replay"), Clip(manifest, "live")]
    options = replace(options, codecs=("vp8", "h264"))
    serial = extract(clips, PAPER, options)
    parallel = extract(clips, PAPER, replace(options, jobs=2, cache_dir=tmp_path / "other"))
    assert [(t.codec, len(t.pairs), bool(t.error)) for t in parallel] == [
        *[("vp8", 2, False), ("h264", 2, False)] * 2,
        *[("vp8", 0, True), ("h264", 0, True)],
    ]
    for one, other in zip(serial, parallel, strict=True):
        assert messages.encode(one.observations) == messages.encode(other.observations)


def test_an_interrupted_run_keeps_its_finished_clips(clip, manifest, options, reads, monkeypatch):
    second = Clip(manifest.with_name("b-live.mp4"), "live")
    read_frames = observations.read_frames

    def interrupted(path):
        if path == second.path:
            raise KeyboardInterrupt
        return read_frames(path)

    with monkeypatch.context() as patch:
        patch.setattr(observations, "read_frames", interrupted)
        with pytest.raises(KeyboardInterrupt):
            extract([clip, second], PAPER, options)
    assert all(features.pairs for features in extract([clip, second], PAPER, options))
    assert reads == ["a-live.mp4", "b-live.mp4"]


def test_a_damaged_entry_is_made_again(clip, options):
    first = windows(clip, options)
    for path in options.cache_dir.glob("*/*"):
        path.write_bytes(path.read_bytes()[:9])
    np.testing.assert_array_equal(windows(clip, options), first)


def test_the_cache_holds_no_picture(clip, options):
    vector_bytes = 3 * 8 * 504 * 4
    windows(clip, options)
    stored = sum(path.stat().st_size for path in options.cache_dir.glob("*/*"))
    assert vector_bytes < stored < vector_bytes + 1000


def test_a_cache_that_cannot_be_written_says_what_to_do(clip, options):
    options.cache_dir.touch()
    with pytest.raises(SetupError, match="--cache"):
        extract([clip], PAPER, options)


@pytest.mark.parametrize(("pictures", "expected"), [(1, 1), (5, 1), (50, 2)])
def test_stills_and_frame_folders_give_windows(options, tmp_path, pictures, expected):
    folder = tmp_path / "frames"
    folder.mkdir()
    for number, frame in enumerate(islice(marker.frames(), pictures)):
        Image.fromarray(frame.rgb()).save(folder / f"{number}.jpg", quality=95)
    clip = Clip(folder / "0.jpg" if pictures == 1 else folder, "live")
    assert len(windows(clip, replace(options, codecs=("h264",)))) == expected


def test_a_still_with_no_face_has_no_window_and_no_error(options, tmp_path):
    Image.fromarray(scenery(0.1)[0].rgb()).save(tmp_path / "hills.png")
    (features,) = extract([Clip(tmp_path / "hills.png", "live")], PAPER, options)
    assert (features.pairs, features.error) == ([], None)
