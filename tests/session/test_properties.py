import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegrain.bursts import Burst
from livegrain.errors import ConflictError
from livegrain.messages import Break, Problem, Stamp, decode, encode
from livegrain.session.events import Leave, Tick
from livegrain.session.record import Session
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence, Ledger, WindowScore
from tests.support.sessions import ATTACK, BURST_S, LIVE, Driver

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


ACTIONS = ["live"] * 8 + ["attack", "gap", "wait", "dark", "break", "reconnect", "leave", "repeat"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(ACTIONS), max_size=40), st.randoms())
def test_authenticated_always_has_fresh_live_votes_and_no_break_behind_it(actions, rng):
    driver = Driver(lifetime_s=25)
    sent, send = [], driver.send
    driver.send = lambda event: (sent.append(event), send(event))[1]
    recent, voted_s, judged, broken, left = [], 0, False, False, False
    for action in actions:
        if action in ("live", "attack", "gap"):
            driver.windows({"live": LIVE, "attack": ATTACK, "gap": None}[action])
            recent.append(action)
            if action != "gap" and not left:
                voted_s, judged = driver.now_s, True
        elif action == "wait":
            driver.now_s += 2
            driver.send(Tick())
        elif action == "repeat":
            if old := [event for event in sent if isinstance(event, Evidence)]:
                send(rng.choice(old))
        else:
            recent = []
            broken |= judged and action in ("break", "reconnect")
            if action == "reconnect":
                left = False
                with contextlib.suppress(ConflictError):
                    driver.connect()
            elif action == "leave":
                left = True
                driver.send(Leave(driver.connection))
            else:
                driver.new_epoch(Problem.TOO_DARK, Break.FACE_LOST if action == "break" else None)
        earned = recent[-5:].count("live") >= 3 and driver.now_s - voted_s <= 3
        assert driver.verdict.authenticated == (
            earned and not (broken or left or driver.now_s > 25)
        )
        assert decode(encode(driver.session), Session) == driver.session
    changes = driver.changes
    assert [change.sequence for change in changes] == list(range(1, len(changes) + 1))
    assert [change.at_s for change in changes] == sorted(change.at_s for change in changes)


def test_a_burst_survives_the_wire_and_object_arrays_do_not():
    frames = np.arange(24, dtype=np.float32).reshape(4, 6)[:, ::2]
    back = decode(encode(Burst(Stamp("s"), 3, frames)), Burst)
    np.testing.assert_array_equal(back.frames, frames)
    forged = {"stamp": {"session": "s"}, "index": 0, "frames": ["object", [1], b"12345678"]}
    with pytest.raises(msgspec.DecodeError):
        decode(encode(forged), Burst)
