from dataclasses import replace

import pytest

from livegrain.faces.box import Box
from livegrain.messages import Break, Problem
from testbed.effects import dimmed, shifted, swaying, with_photo, zoomed
from testbed.footage import back_and_forth, clip, fitted, joined, scenery
from testbed.watching import face_box, watch


@pytest.fixture(scope="module")
def steady(still):
    return list(swaying(still, 5))


def only_break(frames):
    (stamp,) = watch(frames).breaks
    return stamp.last_break, stamp.at_s


def test_a_face_gone_too_long_is_one_break(steady):
    frames = list(joined(steady[:30], scenery(3, width=640, height=480), steady[30:50]))
    assert only_break(frames) == (Break.FACE_LOST, pytest.approx(3.5, abs=0.15))
    seen = watch(frames)
    assert list(seen.problems) == [Problem.NO_FACE]
    assert seen.bursts[-1].stamp.breaks == 1


@pytest.mark.parametrize("clock", ["time_s", "arrived_s"])
def test_a_gap_on_either_clock_is_a_break(steady, clock):
    late = [replace(frame, **{clock: getattr(frame, clock) + 2}) for frame in steady[20:30]]
    assert only_break(steady[:20] + late)[0] is Break.VIDEO_GAP


def test_a_face_that_jumps_is_a_break(still, box):
    wall = scenery(0.1, width=640, height=480)[0]
    here, there = (with_photo(wall, still, box, Box(x, 240, 80)) for x in (120, 500))
    reason, at_s = only_break(joined(swaying(here, 1), swaying(there, 2.5)))
    assert reason in (Break.FACE_JUMPED, Break.PICTURE_CUT)
    assert at_s < 3


def test_a_face_that_crosses_is_a_break(steady, still, box):
    def passing(frame):
        place = Box(box.x + (frame.time_s - 2.5) * box.side, box.y, box.side)
        return with_photo(frame, still, box, place)

    first = watch(map(passing, steady)).breaks[0]
    assert first.last_break is Break.FACE_CROSSED
    assert first.at_s < 2.5 + 1.5


def test_a_lamp_switched_off_is_no_break(steady):
    assert not watch(steady[:30] + [dimmed(frame, 2) for frame in steady[30:]]).breaks


@pytest.mark.parametrize("gap_s", [0, 1])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("s31/live-01", "s31/live-08"),
        ("s30/live-05", "s30/live-07"),
        ("s01/live-04", "s17/live-04"),
    ],
)
def test_another_person_is_a_break_within_1_5_s_even_before_the_same_backdrop(
    corpus, first, second, gap_s
):
    before, after = (clip(corpus / f"{n}.mp4", seconds=2, fps=15) for n in (first, second))
    after = [fitted(frame, before[0].width, before[0].height) for frame in after]
    seen = watch(joined(before, after, gap_s=gap_s))
    (stamp,) = seen.breaks
    assert 0 < stamp.at_s - before[-1].time_s <= 1.5 + gap_s
    assert all(b.stamp.breaks for b in seen.bursts if b.stamp.at_s > before[-1].time_s)


def test_a_nudge_after_a_swap_does_not_pass_it_off_as_motion(corpus):
    before, after = (clip(corpus / f"s30/live-{n}.mp4", fps=8) for n in ("03", "10"))
    after = list(back_and_forth(after, 2.2))
    after[1:] = (shifted(frame, 0.04 * frame.width, 0) for frame in after[1:])
    assert watch(joined(before, after)).breaks


@pytest.mark.parametrize("fps", [5, 8, 15])
@pytest.mark.parametrize("name", ["s27-1", "s04-1"], ids=["handheld", "restless"])
def test_one_lively_person_is_no_break(corpus, name, fps):
    assert not watch(clip(corpus / f"long/{name}.mp4", seconds=16, fps=fps)).breaks


@pytest.mark.parametrize("cut_s", [3.2, 3.35, 3.5])
def test_a_like_man_in_the_same_place_is_a_break(corpus, cut_s):
    before = clip(corpus / "s30/live-01.mp4", seconds=cut_s)
    (stamp,) = watch(joined(before, clip(corpus / "s30/live-03.mp4"))).breaks
    assert 0 < stamp.at_s - before[-1].time_s <= 1.5


@pytest.mark.parametrize("jolt", [0.02, 0.05, 0.1])
def test_a_jolt_just_before_a_swap_does_not_pass_it_off_as_motion(corpus, jolt):
    before, after = (clip(corpus / f"s31/live-{n}.mp4", seconds=2, fps=8) for n in ("01", "08"))
    before[-1] = zoomed(before[-1], face_box(before[-1]), 1 + 3 * jolt)
    assert watch(joined(before, after)).breaks
