"""Pictures that freeze, and footage seen before."""

import pickle

import numpy as np
import pytest

from livegrain.faces.observer import Observer
from livegrain.faces.repeats.history import History
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.repeats.search import VALUES
from livegrain.faces.thumbnail import Thumbnail
from livegrain.messages import Problem, Stamp
from livegrain.video.codec import through_codec
from testbed.effects import covered, noisy, shifted, swaying, wandering, with_photo
from testbed.footage import at, back_and_forth, bounced, clip, fitted, frozen, joined, looped, timed
from testbed.watching import SPEC, detector, face_box, watch
from tests.support import marker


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


@pytest.fixture(scope="module")
def person(still):
    """40 s at 24 fps that never repeat."""
    return list(swaying(fitted(still, 320, 240), 40, fps=24))


@pytest.mark.parametrize("direction", [1, -1], ids=["forwards", "backwards"])
def test_footage_seen_before_is_stopped_within_10_s(person, direction):
    again = person[25:289][::direction]  # its frames fall between those that were sampled
    seen = watch(CHANNELS["noise and codec"](timed(person[:600] + again, 24)))
    assert 25 < seen.problems[Problem.LOOPING] < 25 + 10
    assert seen.bursts[-1].stamp.at_s <= seen.problems[Problem.LOOPING]


@pytest.mark.parametrize("seconds", [2, 4, 6, 15])
def test_a_clip_played_to_and_fro_is_stopped_within_10_s_of_turning(person, seconds):
    seen = watch(bounced(person[: 24 * seconds], seconds + 13))
    assert seconds < seen.problems[Problem.LOOPING] < seconds + 10
    assert seen.bursts[-1].stamp.at_s <= seen.problems[Problem.LOOPING]


def test_a_person_is_judged_again_once_the_repeat_ends(person):
    seen = watch(timed(person[:288] + person[288:0:-1] + person[480:], 24))
    assert Problem.LOOPING in seen.problems
    assert seen.windows[-1].stamp.at_s > 40


def test_a_repeat_is_found_a_day_later_in_bounded_memory(person):
    history, box = History(8), face_box(person[0])
    shown = [Thumbnail.of(frame) for frame in person[:288:3]]
    assert not any(history.check(now, box) for now in shown)
    steps = round((LIMITS.history_s - 60) / LIMITS.step_s)
    day = np.random.default_rng(0).integers(-30, 30, (steps, VALUES), np.int8)
    history.remember(day)
    assert any(history.check(now, box) for now in shown[:80])
    for _ in range(80):
        history.check(shown[0], None)
    history.remember(day)
    history.remember(day)
    assert len(pickle.dumps(history)) < 6.2e6
    assert min(history.distance(now, box) for now in shown[::-1]) > LIMITS.repeat_distance


def test_a_steady_drift_or_an_empty_room_is_no_repeat(person):
    box, first = face_box(person[0]), Thumbnail.of(person[0])
    pattern = np.random.default_rng(0).uniform(0, 1, first.luma.shape)
    drifting, empty = History(8), History(8)
    for n in range(240):
        frame = at(first.frame, n / 8)
        assert not drifting.check(Thumbnail(frame, (n * pattern).astype(np.uint8)), box)
        fan = Thumbnail(frame, (40 * (n % 6) * pattern).astype(np.uint8))
        assert not empty.check(fan, box if n > 230 else None)


def test_a_sway_does_not_repeat_by_chance_in_half_an_hour(still, box):
    """A rigid sway has two dimensions, which is far fewer than a living face."""
    history, small = History(8), fitted(still, 96, 72)
    for n, offset in zip(range(8 * 1800), wandering(), strict=False):
        luma = Thumbnail.of(shifted(small, *offset * 0.15)).luma
        assert not history.check(Thumbnail(at(still, n / 8), luma), box)


def test_the_footage_that_tests_and_benchmarks_send_is_no_repeat():
    assert not watch(back_and_forth(list(marker.frames()), 180)).problems


@pytest.mark.parametrize("name", ["long/s33-1", "long/s09-1", "more/s53/long-01"])
def test_real_footage_is_looping_only_once_it_repeats(corpus, name):
    frames = clip(corpus / f"{name}.mp4", fps=15)
    end_s = frames[-1].time_s
    seen = watch(through_codec(joined(frames, clip(corpus / f"{name}.mp4", 2, 11)), "vp8"))
    assert end_s < seen.problems[Problem.LOOPING] < end_s + 10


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


def test_footage_from_an_earlier_connection_is_recognised(still):
    frames, history = list(swaying(still, 14, 8)), bytearray()
    first, second = (
        watch(frames, by=Observer(SPEC, detector(), Stamp("test"), history)) for _ in range(2)
    )
    assert (list(first.problems), list(second.problems)) == ([], [Problem.LOOPING])
