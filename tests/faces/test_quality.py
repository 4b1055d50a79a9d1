"""Gates, their debouncing, and other faces."""

import pytest

from livegrain.faces.box import Box
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Tracker
from livegrain.messages import FaceStatus, Problem, Wants
from testbed import effects
from testbed.effects import covered, dimmed, swaying, with_photo
from testbed.footage import back_and_forth, clip, fitted
from testbed.watching import detector, watch

FAULTS = {
    Problem.TOO_DARK: lambda frame, box: dimmed(frame, 8),
    Problem.BACKLIT: lambda frame, box: effects.backlit(frame, box, 6),
    Problem.BLURRED: lambda frame, box: effects.blurred(frame, box.side / 18),
    Problem.TOO_FAR: lambda frame, box: fitted(frame, 128, 96),
    Problem.TOO_NEAR: lambda frame, box: fitted(effects.zoomed(frame, box, 2.8), 480, 300),
    Problem.COVERED: lambda frame, box: covered(frame, box, 0, (120, 180, 230), 0.3, 0.55),
}


@pytest.fixture(scope="module")
def steady(still):
    return list(swaying(still, 7))


def during(frames, start_s, end_s, change):
    return [change(frame) if start_s <= frame.time_s < end_s else frame for frame in frames]


@pytest.mark.parametrize("problem", FAULTS)
def test_an_unusable_picture_gets_its_hint_and_is_never_judged(steady, box, problem):
    seen = watch(FAULTS[problem](frame, box) for frame in steady[:20])
    assert list(seen.problems) == [problem]
    assert not seen.bursts


def test_a_dark_face_is_judged_where_the_room_is_not_dark(steady, box):
    def darker(frame):
        return with_photo(dimmed(frame, 4.5), dimmed(frame, 6.8), box, box)

    seen = watch(map(darker, steady[:25]))
    assert seen.windows
    assert not seen.problems


def test_one_lamp_does_not_light_a_dark_room(steady):
    seen = watch(effects.with_lamp(dimmed(frame, 6.8)) for frame in steady[:25])
    assert list(seen.problems) == [Problem.TOO_DARK]
    assert not seen.bursts


def test_a_lasting_problem_is_reported_after_a_delay_and_judging_starts_afresh(steady):
    seen = watch(during(steady, 2, 4.5, lambda frame: dimmed(frame, 7)))
    assert seen.problems == {Problem.TOO_DARK: pytest.approx(3.5, abs=0.15)}
    assert seen.of(FaceStatus)[-1].problem is None
    assert not [burst for burst in seen.bursts if 2 < burst.stamp.at_s < 5]
    assert seen.bursts[-1].stamp.epoch > seen.bursts[0].stamp.epoch


@pytest.mark.parametrize("moment", ["hand", "sweep", "dark", "blur"])
def test_a_passing_problem_raises_no_alarm(steady, box, moment):
    change = {
        "hand": lambda frame: covered(frame, box),
        "sweep": lambda frame: covered(frame, box, across=2.4 * (frame.time_s - 2.5)),
        "dark": lambda frame: dimmed(frame, 8),
        "blur": lambda frame: FAULTS[Problem.BLURRED](frame, box),
    }[moment]
    seen = watch(during(steady[:75], 2, 3, change))
    assert not seen.of(FaceStatus)
    assert seen.windows[-1].stamp.at_s > 4


def test_a_face_that_stays_hidden_is_called_covered(steady, box):
    seen = watch(during(steady[:60], 1.5, 9, lambda frame: covered(frame, box)))
    assert list(seen.problems) == [Problem.COVERED]


@pytest.mark.parametrize(
    ("across", "down", "size", "other_face"),
    [(1.6, -0.3, 0.4, False), (1.5, 0, 0.9, True), (0, 1.1, 0.45, True), (0.4, 0.9, 0.8, True)],
    ids=["small behind", "beside", "small photo on the chest", "photo under the chin"],
)
def test_only_a_face_in_the_background_is_ignored(
    steady, still, box, across, down, size, other_face
):
    place = Box(box.x + across * box.side, box.y + down * box.side, size * box.side)
    seen = watch(with_photo(frame, still, box, place) for frame in steady[:25])
    assert list(seen.problems) == ([Problem.MULTIPLE_FACES] if other_face else [])
    assert bool(seen.bursts) is not other_face


@pytest.mark.parametrize(
    ("across", "down", "size"),
    [(1.6, 0, 0.7), (1, 0, 0.7), (0, 1.1, 0.45)],
    ids=["far off", "at the shoulder", "on the chest"],
)
def test_a_face_that_arrives_later_is_found(steady, still, box, across, down, size):
    place = Box(box.x + across * box.side, box.y + down * box.side, size * box.side)
    seen = watch(during(steady, 2.6, 9, lambda frame: with_photo(frame, still, box, place)))
    assert Problem.MULTIPLE_FACES in seen.problems


def test_a_profile_is_turned_away_except_in_a_challenge(corpus):
    profile = list(back_and_forth(clip(corpus / "s29/live-08.mp4", 4.6, 0.8), 1.5))
    assert list(watch(profile).problems) == [Problem.TURNED_AWAY]
    assert not watch(profile, Wants(poses=True)).problems


@pytest.mark.parametrize(("fps", "problems"), [(2, [Problem.SLOW_CAMERA]), (5, [])])
def test_a_camera_that_is_too_slow_is_named(still, fps, problems):
    assert list(watch(swaying(still, 5, fps)).problems) == problems


def test_a_covered_lens_is_not_a_dark_room(steady):
    seen = watch(during(steady[:60], 1, 9, lambda frame: dimmed(frame, 20)))
    assert list(seen.problems) == [Problem.COVERED]


AMONG_OTHERS = Wants(other_faces=True, portrait=True)


@pytest.mark.parametrize(("across", "down", "judged"), [(1.6, 0, True), (0, 1.1, False)])
def test_a_policy_may_allow_a_face_beside_but_never_one_held_in_front(
    steady, still, box, across, down, judged
):
    place = Box(box.x + across * box.side, box.y + down * box.side, 0.7 * box.side)
    seen = watch((with_photo(frame, still, box, place) for frame in steady[:25]), AMONG_OTHERS)
    assert list(seen.problems) == ([] if judged else [Problem.MULTIPLE_FACES])
    assert [burst.stamp.other_faces for burst in seen.bursts[-1:]] == [True] * judged


def test_a_companion_who_is_left_alone_does_not_become_the_subject(steady, still, box):
    beside = Box(box.x - 1.35 * box.side, box.y, 0.7 * box.side)
    alone = during(steady, 2, 5, lambda frame: covered(frame, box, height=1.6))
    seen = watch((with_photo(frame, still, box, beside) for frame in alone), AMONG_OTHERS)
    times_s = [burst.stamp.at_s for burst in seen.bursts]
    assert not [at_s for at_s in times_s if 2.2 < at_s < 5]
    assert times_s[-1] > 6


def test_when_the_subject_does_not_match_another_face_in_view_is_tried(steady, still, box):
    beside = Box(box.x - 1.35 * box.side, box.y, 0.7 * box.side)
    tracker, wrong = Tracker(detector(), 15), Wants(other_faces=True, wrong_face=True)
    pictures = [Thumbnail.of(with_photo(frame, still, box, beside)) for frame in steady[:30]]
    followed = [tracker.follow(each, wrong).box for each in pictures]
    assert box.distance(followed[0]) < 0.3
    assert beside.distance(followed[-1]) < 0.3
