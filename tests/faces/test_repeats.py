"""Pictures that freeze, and footage seen before."""

import pytest

from livegrain.messages import Problem
from livegrain.video.codec import through_codec
from testbed.effects import covered, noisy, swaying, with_photo
from testbed.footage import back_and_forth, clip, fitted, frozen, joined, looped
from testbed.watching import face_box, watch


@pytest.fixture(scope="module")
def steady(still):
    return list(swaying(still, 7))


def during(frames, start_s, end_s, change):
    return [change(frame) if start_s <= frame.time_s < end_s else frame for frame in frames]


CHANNELS = {
    "clean": lambda frames: frames,
    "noise and codec": lambda frames: through_codec(noisy(frames, 3), "h264"),
}


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_picture_that_freezes_is_stopped_within_5_s(steady, channel):
    frames = (fitted(f, 320, 240) for f in joined(steady[:15], frozen(steady[14], 6)))
    seen = watch(CHANNELS[channel](frames))
    assert list(seen.problems) == [Problem.FROZEN]
    assert seen.bursts[-1].stamp.at_s <= seen.problems[Problem.FROZEN] < 1 + 5


def test_a_picture_that_never_moved_gives_too_few_windows_for_live(still):
    seen = watch(frozen(still, 4))
    assert list(seen.problems) == [Problem.FROZEN]
    assert len(seen.windows) < 3


@pytest.mark.parametrize(
    ("loop_s", "channel"),
    [(0.8, "clean"), (1.07, "noise and codec"), (3, "noise and codec"), (10, "clean")],
)
def test_a_loop_is_stopped_by_its_third_pass(still, loop_s, channel):
    frames = list(swaying(fitted(still, 320, 240), loop_s))
    seen = watch(CHANNELS[channel](looped(frames, 2 * loop_s + 3)))
    assert loop_s < seen.problems[Problem.LOOPING] < 3 * loop_s
    assert seen.bursts[-1].stamp.at_s <= seen.problems[Problem.LOOPING]


def test_a_still_face_is_frozen_though_the_body_behind_it_moves(steady, still, box):
    seen = watch(with_photo(frame, still, box, box) for frame in steady[:45])
    assert list(seen.problems) == [Problem.FROZEN]
    assert len(seen.windows) < 3


def test_stillness_after_a_passing_hand_is_no_loop(corpus):
    frames = clip(corpus / "long/s33-1.mp4", seconds=9)
    box = face_box(frames[0])
    assert not watch(during(frames, 5, 6, lambda frame: covered(frame, box))).problems


def test_a_person_who_sits_still_after_a_sweeping_hand_is_not_frozen(corpus):
    frames = clip(corpus / "long/s33-2.mp4", seconds=10, fps=8)
    box = face_box(frames[40])
    swept = during(frames, 5, 5.6, lambda frame: covered(frame, box, 4 * (frame.time_s - 5.3)))
    assert not watch(swept).problems


def test_a_rhythmic_movement_is_no_loop(corpus):
    assert not watch(clip(corpus / "long/s33-1.mp4", 8, 14)).problems


def test_a_person_who_sits_still_is_judged_throughout(corpus):
    seen = watch(back_and_forth(clip(corpus / "long/s33-2.mp4", seconds=8, fps=15), 30))
    assert seen.everything == seen.bursts
    assert len(seen.windows) == len(seen.bursts) - 1 > 50
