"""Bursts, their indexes and the schedule of pictures."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from livegrain.faces.continuity.baseline import Baseline
from livegrain.faces.observer import Observer
from livegrain.messages import FaceStatus, Problem, Stamp, Wants
from livegrain.session.windows import MAX_PICTURE_AGE_S
from livegrain.spec import CaptureSpec
from testbed.effects import covered, dimmed, swaying
from testbed.footage import at, fitted, scenery, timed
from testbed.watching import detector, watch


@pytest.fixture(scope="module")
def steady(still):
    return list(swaying(still, 16, fps=8))


def with_pictures(seen):
    return [burst.index for burst in seen.bursts if burst.pictures]


@pytest.mark.parametrize(("fps", "sampled"), [(5, 5), (8, 8), (15, 8), (25, 8), (60, 8)])
def test_any_camera_is_sampled_at_the_models_rate_from_its_first_frame(steady, fps, sampled):
    seen = watch(at(steady[n * 8 // fps], n / fps) for n in range(5 * fps))
    assert [burst.index for burst in seen.bursts] == list(range(5 * sampled // 4))
    assert seen.bursts[0].stamp.at_s == pytest.approx(3 / sampled, abs=0.04)
    assert seen.bursts[0].frames.shape == (4, 96, 64)
    assert seen.everything == seen.bursts


def test_stamps_continue_from_the_origin_and_no_extras_come_unasked(steady):
    origin = Stamp("s", connection=2, epoch=3, breaks=4)
    (burst,) = watch(steady[:8], by=Observer(CaptureSpec(), detector(), origin)).everything
    assert burst.stamp == Stamp("s", 2, 3, steady[7].arrived_s, 4)
    assert (burst.pictures, burst.pictures_index, burst.portrait) == ({}, None, None)


@pytest.mark.parametrize(("fps", "expected"), [(8, [1, 2, 3, 8, 13]), (5, [1, 2, 3, 6, 9])])
def test_a_steady_face_gets_pictures_at_the_start_and_then_as_a_routine(steady, fps, expected):
    seen = watch(timed(steady[: 4 * expected[-1] + 8], fps))
    assert with_pictures(seen) == expected
    taken_s = {burst.index: burst.stamp.at_s for burst in seen.bursts}
    assert all(b.stamp.at_s - taken_s[b.pictures_index] <= MAX_PICTURE_AGE_S for b in seen.windows)
    assert [b.routine for b in seen.bursts if b.pictures] == [False] * 3 + [True] * 2


def test_doubt_brings_pictures_with_every_window_and_none_is_routine(steady):
    seen = watch(steady[:48], Wants(context=True))
    assert with_pictures(seen) == list(range(1, 12))
    assert not any(burst.routine for burst in seen.bursts)


def test_a_slow_dissolve_cannot_drag_the_baseline_along(steady):
    """Each burst is all but the same as the one before, and the face is followed throughout."""
    gravel = cv2.resize(data.gravel(), (640, 480))

    def dissolved(frame):
        share = min(frame.time_s / 25, 0.6)
        return replace(frame, y=cv2.addWeighted(frame.y, 1 - share, gravel, share, 0))

    assert not any(burst.changed for burst in watch(steady).bursts)
    seen = watch(map(dissolved, steady))
    departed = [burst for burst in seen.bursts if burst.changed]
    assert not seen.breaks
    assert 0 < len(departed) < 5
    assert all(burst.pictures and not burst.routine for burst in departed)


def test_less_light_is_no_departure_from_the_baseline(steady):
    seen = watch(steady[:22] + [dimmed(frame, 1.5) for frame in steady[22:40]])
    assert not any(burst.changed for burst in seen.bursts)


def test_the_baseline_forgets_what_came_before_a_change_of_verdict():
    attack, live = np.eye(2, dtype=np.float32)[:, None]
    baseline = Baseline()
    script = [(attack, False)] * 4 + [(live, False)] + [(live, True)] * 3 + [(live, False)]
    assert [n for n, step in enumerate(script) if baseline.departs(*step)] == [4]
    assert baseline.departs(attack, doubt=False)


def test_a_short_gap_skips_an_index_and_keeps_the_epoch(steady):
    seen = watch(steady[:22] + steady[28:40])
    assert [burst.index for burst in seen.bursts] == [0, 1, 2, 3, 4, 6, 7, 8]
    assert with_pictures(seen) == [1, 2, 3, 7]
    assert not seen.of(FaceStatus)


def test_no_face_is_reported_early_and_then_every_second():
    statuses = watch(scenery(4)).everything
    assert {status.problem for status in statuses} == {Problem.NO_FACE}
    assert statuses[0].stamp.at_s < 0.7
    assert np.diff([s.stamp.at_s for s in statuses]) == pytest.approx([1, 1, 1], abs=0.1)
    assert statuses[-1].stamp.breaks == 0


def test_a_new_frame_size_or_shape_is_no_break(steady):
    sizes = [(640, 480), (320, 240), (960, 720), (360, 480), (640, 360)]
    seen = watch(fitted(frame, *sizes[n // 12]) for n, frame in enumerate(steady[:60]))
    assert not seen.of(FaceStatus)
    assert len(seen.windows) >= 13


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 14)), min_size=2, max_size=7))
def test_whatever_comes_nothing_goes_back_and_no_window_spans_a_gap(steady, box, script):
    hidden, empty = covered(steady[0], box), scenery(0.1)[0]
    frames, time_s, pictures = [], 0.0, itertools.cycle(steady)
    for kind, count in script:
        for frame in itertools.islice(pictures, count):
            time_s += 1 / 8
            if kind < 5:
                frames.append(at((frame, frame, hidden, empty, dimmed(frame, 8))[kind], time_s))
    seen = watch(frames)
    order = [(s.stamp.at_s, s.stamp.epoch, s.stamp.breaks) for s in seen.everything]
    assert all(list(column) == sorted(column) for column in zip(*order, strict=True))
    for before, after in itertools.pairwise(seen.bursts):
        assert after.index > before.index
        if after.index == before.index + 1:
            assert after.stamp.epoch == before.stamp.epoch
            assert after.stamp.at_s - before.stamp.at_s < 4 * 0.46
        assert after.stamp.breaks == before.stamp.breaks or after.stamp.epoch > before.stamp.epoch


def test_a_sender_clock_that_jumps_back_does_not_stop_the_bursts(steady):
    frames = [replace(f, time_s=f.time_s - 1000 * (n >= 10)) for n, f in enumerate(steady[:24])]
    assert [burst.index for burst in watch(frames).bursts] == list(range(6))
