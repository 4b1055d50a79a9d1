import itertools
import random

from aiortc.rtp import RtcpPacket
from hypothesis import given
from hypothesis import strategies as st

from livegrain_workers.ingest.rtc.feedback import Feedback
from livegrain_workers.ingest.rtc.reorder import ASK_EVERY_S, PATIENCE_S, WINDOW_PACKETS, Reorderer


@given(st.integers(0, 0xFFFF), st.integers(0, 2**32))
def test_shuffled_and_repeated_packets_come_out_once_and_in_order(first, seed):
    rng = random.Random(seed)
    order, out = Reorderer(), []
    rest = [*range(1, 100), *rng.choices(range(100), k=50)]
    rng.shuffle(rest)
    for number in [0, *rest]:
        out += order.push((first + number) % 2**16, number, 0.0)
    assert out == list(range(100))
    assert order.overdue(0.0) == []


def test_a_missing_packet_is_asked_for_until_it_is_given_up():
    order, out = Reorderer(), []
    for number in (1, 4, 5):
        out += order.push(number, number, 0.0)
    assert order.overdue(0.0) == [2, 3]
    assert order.overdue(ASK_EVERY_S / 2) == []
    out += order.push(3, 3, 0.05)
    assert order.overdue(ASK_EVERY_S) == [2]
    assert out == [1]
    assert order.give_up(PATIENCE_S - 0.01) == []
    assert order.give_up(PATIENCE_S + 0.01) == [None, 3, 4, 5]
    assert order.overdue(PATIENCE_S + 0.01) == []
    assert (order.expected_count, order.missed_count) == (5, 2)


@given(st.lists(st.tuples(st.integers(-20, 120) | st.integers(0, 0xFFFF), st.floats(0, 0.3))))
def test_whatever_arrives_little_is_asked_for_and_no_gap_goes_unreported(steps):
    order, out = Reorderer(), []
    sequence, now_s = 0, 0.0
    for step, wait_s in steps:
        sequence, now_s = (sequence + step) % 2**16, now_s + wait_s
        out += order.push(sequence, sequence, now_s) + order.give_up(now_s)
        assert len(order.overdue(now_s)) < WINDOW_PACKETS
    for one, other in itertools.pairwise(out):
        assert None in (one, other) or (one + 1) % 2**16 == other


def test_a_request_spans_the_wrap_of_sequence_numbers():
    packets = RtcpPacket.parse(Feedback(7, 750_000).ask_again([65534, 65535, 65536, 65540]))
    assert [number for packet in packets for number in packet.lost] == [65534, 65535, 0, 4]


def test_a_report_holds_the_loss_since_the_last_one():
    feedback = Feedback(7, 750_000)
    feedback.report(highest=99, expected=100, missed=50, now_s=0.0)
    (block,) = RtcpPacket.parse(feedback.report(199, 200, 75, now_s=1.0))[0].reports
    assert (block.fraction_lost, block.packets_lost) == (64, 75)
