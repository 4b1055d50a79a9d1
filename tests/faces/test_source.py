"""Changes of source that are no break."""

import pytest

from livegrain.messages import Wants
from testbed.effects import dimmed, shifted, swaying
from testbed.footage import at, clip, joined, scenery
from testbed.watching import watch


def cuts(frames):
    return watch(frames).everything[-1].stamp.cuts


def test_a_cut_to_the_same_person_is_a_change_of_source(still):
    later = (shifted(frame, 25, 10) for frame in swaying(still, 2, seed=1))
    assert cuts(joined(swaying(still, 2), later)) > 0


@pytest.mark.parametrize(("seed", "gap_s"), [(1, 0), (0, 2)], ids=["cut", "gap"])
def test_so_is_a_cut_or_a_gap_with_nobody_in_view(seed, gap_s):
    assert cuts(scenery(3)) == 0
    assert cuts(joined(scenery(1), scenery(2, seed=seed), gap_s=gap_s)) > 0


def test_a_lamp_is_none(still):
    assert cuts(dimmed(f, 1.5) if f.time_s > 2 else f for f in swaying(still, 4)) == 0


def test_nor_is_a_lively_person(corpus):
    assert cuts(clip(corpus / "long/s13-1.mp4", seconds=12, fps=8)) == 0


def test_nor_is_a_very_quick_turn_that_a_challenge_asked_for(corpus):
    frames = clip(corpus / "long/s13-1.mp4", seconds=3, fps=16)
    start = round(0.7 * (len(frames) - 1) / frames[-1].time_s)
    path = [start] * 12 + [start + 2] * 12
    seen = watch((at(frames[i], n / 8) for n, i in enumerate(path)), Wants(poses=True))
    assert (seen.breaks, seen.everything[-1].stamp.cuts) == ([], 0)
    assert seen.poses[-1].at_s > 1.5
