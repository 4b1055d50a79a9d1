"""Portraits, matching and head poses."""

import numpy as np
import pytest

from livegrain.errors import SetupError
from livegrain.faces.match.matcher import FULL_FILE, Matcher, compare
from livegrain.messages import Wants
from livegrain.session.moves import TURN_DEG, MoveReader
from testbed.footage import at, clip, painted
from testbed.sface import sface_folder
from testbed.warps import held
from testbed.watching import observer, watch


@pytest.fixture(scope="module")
def matcher():
    return Matcher(sface_folder())


def streamed(matcher, frames):
    return watch(frames, Wants(portrait=True)).bursts[0].portrait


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
    outcomes = [compare([matcher.template(first)], matcher.embed(each)) for each in (again, other)]
    assert outcomes == ["same", "different"]


def test_a_turn_to_the_persons_own_left_is_positive(corpus):
    frames = clip(corpus / "s29/live-04.mp4", seconds=3, fps=15)  # the nose goes to picture right
    mirrored = painted(frames, lambda rgb, _: rgb[:, ::-1])
    for footage, sign in ((frames, 1), (mirrored, -1)):
        poses = watch(footage, Wants(poses=True)).poses
        assert abs(poses[0].yaw) < 8
        assert sign * poses[-1].yaw > 1.5 * TURN_DEG
        assert [pose.at_s for pose in poses] == sorted({pose.at_s for pose in poses})


def test_each_try_measures_turns_from_its_own_rest(corpus):
    frames, watching = clip(corpus / "s29/live-04.mp4", seconds=3, fps=8), observer()
    settling = [at(frame, n / 8) for n, frame in enumerate(frames[::-1])]
    rest = watch(settling, Wants(poses=True, resting=True), watching).poses[-1]
    turning = (at(frame, (len(settling) + n) / 8) for n, frame in enumerate(frames))
    turned = watch(turning, Wants(poses=True), watching).poses[-1]
    assert abs(rest.yaw) < 8
    assert turned.yaw > 1.5 * TURN_DEG


def test_a_turn_too_quick_for_two_views_to_align_still_counts(corpus):
    frames = clip(corpus / "s29/live-08.mp4")
    path = [49] * 4 + [52, 55, 55, 55, 55]  # from the centre to 36 degrees in a quarter of a second
    poses = watch((at(frames[i], n / 8) for n, i in enumerate(path)), Wants(poses=True)).poses
    assert poses[-1].yaw < -1.5 * TURN_DEG


FLAT, BENT = [{}, {"shear": 0.3}, {"shear": -0.3}], [{"bend": 1.0}, {"bend": 1.8}]


@pytest.mark.parametrize(
    ("warp", "tilted_first"), [(w, False) for w in FLAT + BENT] + [(w, True) for w in FLAT], ids=str
)
def test_a_tilted_or_bent_photo_is_not_a_turned_head(still, box, warp, tilted_first):
    steps = (
        [*range(9, -10, -1), *range(-9, 10)] if tilted_first else [*range(9), *range(9, -10, -1)]
    )
    frames = (at(held(still, box, 6 * s, **warp), n / 8) for n, s in enumerate(steps))
    yaws = [pose.yaw for pose in watch(frames, Wants(poses=True)).poses]
    assert len(yaws) > 8
    assert np.ptp(yaws) < TURN_DEG


def test_coming_nearer_is_read_and_is_no_other_move(still, box):
    frames = (at(held(still, box, zoom=1 + 0.04 * n), n / 8) for n in range(8))
    poses = watch(frames, Wants(poses=True)).poses
    extents = MoveReader.at_rest(poses[:1]).extents(poses[-1])
    assert extents.pop("nearer") > 1.5
    assert max(extents.values()) < 0.4


def test_a_lifted_chin_is_up(corpus):
    poses = watch(clip(corpus / "long/s09-1.mp4", 23.1, 0.9, fps=8), Wants(poses=True)).poses
    reader = MoveReader.at_rest(poses[:1])
    assert max(reader.extents(pose)["up"] for pose in poses) > 1
