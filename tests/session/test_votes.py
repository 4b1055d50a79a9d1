import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.messages import Stamp, State
from livegrain.session.votes import Term, VoteRule
from livegrain.session.windows import Evidence, Ledger, WindowScore

RULE = VoteRule(
    threshold=1.0,
    terms=(Term("texture", 0.5, centre=3.0, limit=0.75), Term("context", 2.0)),
    high_margin=1.5,
    spoof_margin=2.0,
)
scores = st.floats(-1e6, 1e6)


@given(scores, scores)
def test_texture_never_moves_a_score_past_its_limit(texture, context):
    assert abs(RULE.score({"texture": texture, "context": context}) - 2 * context) <= 0.75 + 1e-6


@pytest.mark.parametrize(("texture", "say"), [(3, 0), (4, 0.5), (2, -0.5), (9, 0.75), (-9, -0.75)])
def test_texture_counts_from_its_centre(texture, say):
    assert RULE.score({"texture": texture}) == say


@pytest.mark.parametrize(("texture", "context"), [(math.nan, 9), (9, math.nan)])
def test_a_broken_score_is_not_accepted(texture, context):
    assert not RULE.accepts(RULE.score({"texture": texture, "context": context}))


def ledger_of(*fused):
    ledger = Ledger()
    for index, score in enumerate(fused):
        window = WindowScore(index, 0.0, {"texture": 3.0}, index)
        ledger, _ = ledger.add(Evidence(Stamp("s"), index, (window,), {"context": score / 2}), RULE)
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
    rule, ledger = VoteRule(terms=(Term("texture"), Term("context")), spoof_margin=3.0), Ledger()
    for index, context in enumerate([5, None, None, None, None, *later]):
        window = WindowScore(index, index / 2, {"texture": 0.0}, 0 if context is None else index)
        ledger, _ = ledger.add(
            Evidence(
                Stamp("s", at_s=index / 2),
                index,
                (window,),
                {} if context is None else {"context": context},
            ),
            rule,
        )
    assert ledger.state is expected


@given(st.floats(-9, 9))
def test_high_strictness_accepts_less_and_accuses_no_more(score):
    high = RULE.at("high")
    assert RULE.at("normal") == RULE
    assert high.at("high") == high
    assert high.accepts(score) == (score >= 2.5)
    assert (high.accepts(score) or high.unsure(score)) == (score >= -1)


def test_a_departure_from_the_baseline_is_doubt_until_the_next_window():
    def added(ledger, index, changed):
        window = WindowScore(index, 0.0, {"texture": 3.0}, index)
        return ledger.add(Evidence(Stamp("s"), index, (window,), {"context": 3}, changed), RULE)[0]

    departed = added(ledger_of(6, 6, 6), 3, changed=True)
    assert departed.state is State.LIVE
    assert departed.in_doubt(RULE)
    assert not added(departed, 4, changed=False).in_doubt(RULE)
