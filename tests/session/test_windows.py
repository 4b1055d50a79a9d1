import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.bursts import VectorBurst
from livegrain.messages import Stamp, decode, encode
from livegrain.session.votes import Term, VoteRule
from livegrain.session.windows import Evidence, Ledger, WindowScore
from tests.support.sessions import BURST_S

FUSED = VoteRule(terms=(Term("texture", 0.5), Term("context")))


def votes_of(evidence):
    ledger, cast = Ledger(), []
    for piece in evidence:
        ledger, votes = ledger.add(piece, FUSED)
        cast += votes
    return sorted(cast, key=lambda vote: vote.index), ledger.state


def burst_evidence(index, score, every):
    stamp = Stamp("s", at_s=index * BURST_S)
    window = WindowScore(index, stamp.at_s, {"texture": score}, index - index % every)
    return Evidence(stamp, index, (window,), {} if index % every else {"context": score})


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
    back = decode(encode(VectorBurst(stamp=Stamp("s"), index=3, vectors=frames)), VectorBurst)
    np.testing.assert_array_equal(back.vectors, frames)
    forged = {"stamp": {"session": "s"}, "index": 0, "vectors": ["object", [1], b"12345678"]}
    with pytest.raises(msgspec.DecodeError):
        decode(encode(forged), VectorBurst)


def test_the_ledger_stays_small_however_long_the_session():
    ledger = Ledger()
    for index in range(1000):
        ledger, _ = ledger.add(burst_evidence(index, 1.1, every=5), FUSED)
    assert len(encode(ledger)) < 600
