import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.bursts import Burst
from livegrain.messages import Stamp, decode, encode
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence, Ledger, WindowScore
from tests.support.sessions import BURST_S

FUSED = VoteRule(texture_weight=0.5, context_weight=1.0)


def votes_of(evidence):
    ledger, cast = Ledger(), []
    for piece in evidence:
        ledger, votes = ledger.add(piece, FUSED)
        cast += votes
    return sorted(cast, key=lambda vote: vote.index), ledger.state


def burst_evidence(index, score, every):
    stamp = Stamp("s", at_s=index * BURST_S)
    window = WindowScore(index, stamp.at_s, score, index - index % every)
    return Evidence(stamp, index, (window,), None if index % every else score)


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=15), st.integers(1, 8), st.randoms())
def test_votes_do_not_depend_on_order_or_repetition(scores, every, rng):
    evidence = [burst_evidence(i, score, every) for i, score in enumerate(scores)]
    shuffled = evidence + rng.choices(evidence, k=5)
    rng.shuffle(shuffled)
    assert votes_of(shuffled) == votes_of(evidence)


def test_a_window_has_no_vote_once_its_context_is_over_three_seconds_older():
    votes, _ = votes_of([burst_evidence(i, 1.0, every=8) for i in range(9)])
    assert [vote.index for vote in votes] == [0, 1, 2, 3, 4, 5, 8]


def test_a_burst_survives_the_wire_and_object_arrays_do_not():
    frames = np.arange(24, dtype=np.float32).reshape(4, 6)[:, ::2]
    back = decode(encode(Burst(Stamp("s"), 3, frames)), Burst)
    np.testing.assert_array_equal(back.frames, frames)
    forged = {"stamp": {"session": "s"}, "index": 0, "frames": ["object", [1], b"12345678"]}
    with pytest.raises(msgspec.DecodeError):
        decode(encode(forged), Burst)
