from dataclasses import replace

import numpy as np
import pytest

from livegrain.video.bars import Bars, BarTrimmer
from livegrain.video.codec import through_codec
from testbed.effects import dimmed, swaying, with_bars
from testbed.footage import fitted, timed


@pytest.fixture(scope="module")
def upright(still):
    return list(swaying(fitted(still, 270, 480), 3, fps=8))


def sizes(frames):
    trimmer = BarTrimmer()
    return [(frame.width, frame.height) for frame in map(trimmer.trim, frames)]


@pytest.mark.parametrize("codec", ["none", "vp8", "h264"])
@pytest.mark.parametrize("bars", [(184, 0), (0, 60), (30, 40)])
def test_bars_are_cut_away_steadily_from_the_first_frame(upright, codec, bars):
    ((width, height),) = set(sizes(through_codec((with_bars(f, *bars) for f in upright), codec)))
    assert 270 - 12 <= width <= 270
    assert 480 - 12 <= height <= 480


def test_a_dark_room_has_no_bars(still):
    rows, columns = np.indices(still.y.shape)
    round_face = np.hypot(rows - 240, columns - 320) < 150
    one_side = columns > 100
    for lit in (round_face, one_side, rows < 0):
        assert Bars.of(replace(still, y=np.where(lit, still.y, np.uint8(16)))) == Bars()


def test_whatever_appears_in_a_bar_is_seen_at_once(upright):
    frames = [with_bars(frame, 184) for frame in upright[:4]]
    frames[-1].y[200:230, 20:50] = 200
    assert sizes(frames)[-1] == (638, 480)


def test_the_cut_holds_through_a_blackout_and_new_bars_must_last(upright):
    barred = [with_bars(frame, 184) for frame in upright]
    assert len(set(sizes(timed([*barred[:4], *[dimmed(barred[4], 30)] * 12, *barred], 8)))) == 1
    widths = [width for width, _ in sizes([fitted(upright[0], 638, 480), *barred[1:]])]
    assert widths[:8] == [638] * 8
    assert max(widths[9:]) <= 270
