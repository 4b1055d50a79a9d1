import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.messages import Stamp, State
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence, Ledger, WindowScore

RULE = VoteRule(
    threshold=1.0,
    texture_weight=0.5,
    context_weight=2.0,
    texture_centre=3.0,
    texture_limit=0.75,
    spoof_margin=2.0,
)
scores = st.floats(-1e6, 1e6)


@given(scores, scores)
def test_texture_never_moves_a_score_past_its_limit(texture, context):
    assert abs(RULE.score(texture, context) - 2 * context) <= 0.75 + 1e-6


@pytest.mark.parametrize(("texture", "say"), [(3, 0), (4, 0.5), (2, -0.5), (9, 0.75), (-9, -0.75)])
def test_texture_counts_from_its_centre(texture, say):
    assert RULE.score(texture, 0) == say


@pytest.mark.parametrize(("texture", "context"), [(math.nan, 9), (9, math.nan)])
def test_a_broken_score_is_not_accepted(texture, context):
    assert not RULE.accepts(RULE.score(texture, context))


def ledger_of(*fused):
    ledger = Ledger()
    for index, score in enumerate(fused):
        window = WindowScore(index, 0.0, RULE.texture_centre, index)
        ledger, _ = ledger.add(Evidence(Stamp("s"), index, (window,), score / 2), RULE)
    return ledger


@pytest.mark.parametrize(
    ("fused", "state"),
    [
        ((1, 1, 1), State.LIVE),
        ((0.9, 0.9, 0.9, 0.9, 0.9), State.PENDING),
        ((-1, -1, -1, -5, -5), State.PENDING),
        ((-1.1, -1.1, -1.1), State.SPOOF),
        ((5, 5, 5, 5, 5, 0.9, 0.9, 0.9), State.PENDING),
    ],
)
def test_a_near_miss_denies_without_accusing(fused, state):
    assert ledger_of(*fused).state is state


@pytest.mark.parametrize(("score", "doubt"), [(2.1, 0), (1.9, 1), (0, 1), (-1.9, 1), (-2.1, 0)])
def test_doubt_reaches_past_both_ends_of_the_margin(score, doubt):
    assert ledger_of(score, score, score).in_doubt(RULE) == doubt


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([5], State.LIVE),
        ([-1], State.LIVE),
        ([-1, 5], State.LIVE),
        ([-1, -1], State.PENDING),
        ([-5], State.PENDING),
        ([-5, 5], State.PENDING),
        ([-5, 5, 5, 5], State.LIVE),
    ],
)
def test_windows_with_no_crop_of_their_own_lose_their_vote_to_bad_ones(later, expected):
    rule, ledger = VoteRule(context_weight=1.0, spoof_margin=3.0), Ledger()
    for index, context in enumerate([5, None, None, None, None, *later]):
        window = WindowScore(index, index / 2, 0.0, 0 if context is None else index)
        ledger, _ = ledger.add(
            Evidence(Stamp("s", at_s=index / 2), index, (window,), context), rule
        )
    assert ledger.state is expected
