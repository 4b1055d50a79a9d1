"""Portraits, matching and head poses."""

import numpy as np
import pytest

from livegrain.errors import SetupError
from livegrain.faces.match.matcher import FULL_FILE, Matcher, compare
from livegrain.messages import Wants
from livegrain.session.moves import TURN_DEG
from testbed.effects import tilted
from testbed.footage import at, clip, painted
from testbed.sface import sface_folder
from testbed.watching import watch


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
