"""Portraits, matching and head poses."""

import io

import numpy as np
import PIL.Image
import pytest

from livegrain.errors import InputError, SetupError
from livegrain.faces.box import Box
from livegrain.faces.match.matcher import FULL_FILE, Matcher, compare
from livegrain.faces.match.photo import MAX_PHOTO_BYTES, reference_portrait
from livegrain.messages import Wants
from livegrain.session.challenge import TURN_DEG
from testbed.effects import swaying, tilted, with_photo
from testbed.footage import at, clip, painted, scenery
from testbed.sface import sface_folder
from testbed.watching import detector, watch


@pytest.fixture(scope="module")
def matcher():
    return Matcher(sface_folder())


def photo(rgb, kind="JPEG", **options):
    file = io.BytesIO()
    PIL.Image.fromarray(rgb).save(file, kind, **options)
    return file.getvalue()


def streamed(matcher, frames):
    return matcher.embed(watch(frames, Wants(portrait=True)).bursts[0].portrait)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_reference_photo_with_exif_rotation_matches_the_stream(matcher, still, kind):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    portrait = reference_portrait(photo(np.rot90(still.rgb()), kind, exif=exif), detector())
    assert (portrait.shape, portrait.dtype) == ((112, 112, 3), np.uint8)
    assert compare(matcher.embed(portrait), streamed(matcher, swaying(still, 0.6))) == "same"


def test_a_bad_reference_photo_says_what_is_wrong(still, box):
    two = with_photo(still, still, box, Box(box.x + 1.5 * box.side, box.y, box.side))
    huge = io.BytesIO()
    PIL.Image.new("1", (9000, 9000)).save(huge, "PNG")
    for data, cause in [
        (b"", "not a JPEG"),
        (photo(still.rgb(), "GIF"), "not a JPEG"),
        (photo(still.rgb())[:9000], "truncated"),
        (bytes(MAX_PHOTO_BYTES + 1), "over 10 MiB"),
        (huge.getvalue(), "megapixels"),
        (photo(still.rgb()[:1, :1]), "under 16 pixels"),
        (photo(scenery(0.1)[0].rgb()), "no face"),
        (photo(two.rgb()), "2 faces"),
    ]:
        with pytest.raises(InputError, match=f"^reference photo: .*{cause}"):
            reference_portrait(data, detector())


def test_a_missing_or_altered_model_is_refused(tmp_path):
    with pytest.raises(SetupError, match=FULL_FILE):
        Matcher(tmp_path)
    (tmp_path / FULL_FILE).write_bytes(b"something else")
    with pytest.raises(SetupError, match="SHA-256"):
        Matcher(tmp_path)


def test_real_people_are_told_apart(matcher, corpus):
    first, again, other = (
        streamed(matcher, clip(corpus / f"{name}.mp4", seconds=0.7))
        for name in ("s31/live-07", "s31/live-11", "s31/live-08")
    )
    assert (compare(first, again), compare(first, other)) == ("same", "different")


def test_a_turn_to_the_persons_own_left_is_positive(corpus):
    frames = clip(corpus / "s29/live-04.mp4", seconds=3, fps=15)  # the nose goes to picture right
    mirrored = painted(frames, lambda rgb, _: rgb[:, ::-1])
    for footage, sign in ((frames, 1), (mirrored, -1)):
        poses = watch(footage, Wants(poses=True)).poses
        assert abs(poses[0].yaw) < 8
        assert sign * poses[-1].yaw > 1.5 * TURN_DEG
        assert [pose.at_s for pose in poses] == sorted({pose.at_s for pose in poses})


def test_a_turn_too_quick_for_two_views_to_align_still_counts(corpus):
    frames = clip(corpus / "s29/live-08.mp4")
    path = [49] * 4 + [52, 55, 55, 55, 55]  # from the centre to 36 degrees in a quarter of a second
    poses = watch((at(frames[i], n / 8) for n, i in enumerate(path)), Wants(poses=True)).poses
    assert poses[-1].yaw < -1.5 * TURN_DEG


@pytest.mark.parametrize("shear", [-0.04, 0, 0.04])
def test_a_tilted_photo_is_not_a_turned_head(still, box, shear):
    steps = [*range(9), *range(9, -10, -1)]
    frames = (at(tilted(still, box, 6 * s, shear * s), n / 8) for n, s in enumerate(steps))
    yaws = [pose.yaw for pose in watch(frames, Wants(poses=True)).poses]
    assert len(yaws) > 15
    assert np.abs(np.subtract(yaws, yaws[0])).max() < TURN_DEG / 2
