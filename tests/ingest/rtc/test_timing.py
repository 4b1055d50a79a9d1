import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain_workers.ingest.rtc.limits import Allowance, Closure, Hangup
from livegrain_workers.ingest.rtc.timing import SLACK_S, StreamClock


def test_an_honest_senders_spacing_survives_jitter_and_the_wrap_of_its_timestamps():
    clock = StreamClock()
    times = [
        clock.time_s((2**32 - 20_000 + 6000 * n) % 2**32, 100 + n / 15 + 0.03 * (n % 3))
        for n in range(30)
    ]
    assert times == pytest.approx([n / 15 for n in range(30)])


@given(st.lists(st.tuples(st.integers(0, 2**32 - 1), st.floats(0.01, 5)), min_size=1))
def test_any_timestamps_give_rising_times_that_stay_near_arrival(frames):
    clock = StreamClock()
    arrivals = list(itertools.accumulate(wait_s for _, wait_s in frames))
    times = [clock.time_s(stamp, at_s) for (stamp, _), at_s in zip(frames, arrivals, strict=True)]
    assert all(one < other for one, other in itertools.pairwise(times))
    assert times == pytest.approx([at_s - arrivals[0] for at_s in arrivals], abs=SLACK_S + 1e-6)


def test_an_allowance_forgives_a_burst_and_saves_nothing_up():
    allowance = Allowance(10, Closure.BITRATE_TOO_HIGH)
    for step in range(1000):
        allowance.spend(1, step / 10)
    allowance.spend(19, 1000.0)
    with pytest.raises(Hangup):
        allowance.spend(2, 1000.0)
