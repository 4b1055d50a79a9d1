"""The verifier of one try, with made-up heads."""

import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.session.challenge import (
    BEGIN_WITHIN_S,
    DRAWS,
    MOMENTS,
    SEQUENCES,
    Attempt,
    advance,
    draw,
)
from tests.support.heads import MOVED, Head, pose

seeds = st.integers(0, 2**32)


def play(attempt, head, fps=8, delay_s=0.0):
    """The ended attempt and its poses. The head sees each prompt `delay_s` late."""
    poses, prompts = [], []
    while attempt.outcome is None:
        now_s = (len(poses) + 1) / fps
        prompts.append(attempt.prompt(now_s))
        poses.append(head.pose(prompts[max(0, len(prompts) - 1 - round(delay_s * fps))], now_s))
        attempt = advance(attempt, poses[-1:], now_s)
    return attempt, poses


def passes(poses, delay_s=0.0):
    """Of every draw that there is, those that this recording passes."""
    found = []
    for moves, moment in itertools.product(SEQUENCES, range(MOMENTS)):
        attempt = Attempt(moves, moment, delay_s, 0.0)
        for each in itertools.takewhile(lambda _: attempt.outcome is None, poses):  # noqa: B023
            attempt = advance(attempt, [each], each.at_s)
        found += [(moves, moment)] * (attempt.outcome == "passed")
    return found


def test_every_draw_is_about_as_likely_and_there_are_over_a_hundred():
    rng = random.Random(0)
    drawn = [(each.moves, each.moment) for each in (draw(rng, 0) for _ in range(100 * DRAWS))]
    counts = [drawn.count(each) for each in set(drawn)]
    assert len(counts) == DRAWS > 100
    assert max(counts) < 150


@given(
    seeds,
    st.sampled_from([5, 8, 30]),
    st.floats(0.3, 1.5),
    st.floats(0.2, 0.9),
    st.floats(-18, 18),
    st.sampled_from([0.0, 0.5, 2.0]),
)
def test_whoever_follows_the_prompts_passes(seed, fps, reaction_s, move_s, camera_deg, delay_s):
    head = Head(reaction_s, move_s, rest=(camera_deg, -camera_deg, 0.3, 0.05))
    ended, _ = play(draw(random.Random(seed), 0.0, delay_s), head, fps, delay_s)
    assert ended.outcome == "passed"


@given(seeds)
def test_another_move_fails(seed):
    other = {"hold": "hold", "left": "right"}
    head = Head(answer=lambda action: other.get(action, "left"))
    assert play(draw(random.Random(seed), 0.0), head)[0].outcome == "wrong_move"


@pytest.mark.parametrize("seed", range(4))
def test_a_recording_of_a_pass_passes_no_other_draw(seed):
    recorded = draw(random.Random(seed), 0.0)
    assert passes(play(recorded, Head())[1]) == [(recorded.moves, recorded.moment)]


@pytest.mark.parametrize("delay_s", [0.0, 2.0])
def test_no_timing_of_the_first_move_fits_both_moments(delay_s):
    fitted = []
    for wait in range(4, 100, 5):
        script = ["hold"] * wait + [
            a for move in ("left", "up", "right") for a in [move] * 3 + ["hold"]
        ]
        fitted.append(len(passes([pose((n + 1) / 8, a) for n, a in enumerate(script)], delay_s)))
    assert max(fitted) == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_recording_that_mixes_every_move_passes_one_draw_at_most(seed):
    rng, poses = random.Random(seed), [pose(n / 8) for n in range(1, 12)]
    while len(poses) < 100:
        shares = {action: rng.choice([0, 0, rng.uniform(0.3, 1)]) for action in MOVED}
        mixed = [sum(shares[a] * by[at] for a, by in MOVED.items()) for at in range(4)]
        rest = (mixed[0], mixed[1], 0.3 + mixed[2], 0.02 + mixed[3])
        poses += [pose((len(poses) + n) / 8, rest=rest) for n in range(1, rng.randint(2, 6))]
    assert len(passes(poses)) <= 1


LEFT_FIRST = Attempt(("left", "mouth", "right"), 0, 0.0, 0.0)


def scripted(attempt, *parts):
    """Each part is an action, a share of it, and a number of frames."""
    script = [(action, share) for action, share, frames in parts for _ in range(frames)]
    for number, (action, share) in enumerate(script, 1):
        attempt = advance(attempt, [pose(number / 8, action, share)], number / 8)
    return attempt


def test_a_pause_on_the_way_and_an_overshoot_are_forgiven():
    paused = [("hold", 0, 14), ("left", 0.3, 20), ("left", 2.0, 6)]
    overshot = [("right", 0.4, 3), ("mouth", 1, 2), ("right", 1, 2)]
    assert scripted(LEFT_FIRST, *paused, *overshot).outcome == "passed"


def test_the_prompt_shows_progress_and_does_not_tell_when_the_first_move_comes():
    holding = {scripted(Attempt(SEQUENCES[0], m, 0, 0), ("hold", 0, 7)).prompt(1) for m in (0, 1)}
    assert [prompt.action for prompt in holding] == ["hold"]
    prompt = scripted(LEFT_FIRST, ("hold", 0, 12), ("left", 0.25, 1)).prompt(13 / 8)
    assert (prompt.action, prompt.step, prompt.steps) == ("left", 1, 3)
    assert 0.3 < prompt.progress < 0.7


@pytest.mark.parametrize(
    ("wait", "outcome"), [(6, "too_early"), (round(8 * (1.5 + BEGIN_WITHIN_S)), "too_slow")]
)
def test_the_first_move_must_begin_in_its_time(wait, outcome):
    assert scripted(LEFT_FIRST, ("hold", 0, wait), ("left", 1, 3)).outcome == outcome


def test_the_rest_is_taken_only_once_the_head_has_settled():
    settling = [("left", share / 10, 1) for share in range(10, 0, -1)]
    assert scripted(LEFT_FIRST, *settling, ("hold", 0, 12), ("left", 1, 2)).done == 1
    restless = [("left", 1, 2), ("right", 1, 2)] * 12
    assert scripted(LEFT_FIRST, *restless).outcome == "too_early"


def test_a_still_head_is_too_slow_and_no_head_is_unseen():
    assert scripted(LEFT_FIRST, ("hold", 0, 60)).outcome == "too_slow"
    assert advance(LEFT_FIRST, (), 3).outcome is None
    assert advance(LEFT_FIRST, (), 10).outcome == "unseen"


def test_one_stray_pose_is_no_move():
    followed = scripted(
        LEFT_FIRST, ("hold", 0, 12), ("right", 1, 1), ("left", 1, 1), ("hold", 0, 2)
    )
    assert (followed.outcome, followed.done) == (None, 0)


def test_poses_that_are_repeated_or_from_before_the_try_change_nothing():
    late = Attempt(SEQUENCES[0], 0, 0.0, 100.0)
    assert advance(late, [pose(99 + n / 8) for n in range(8)], 100) == late
    poses = play(LEFT_FIRST, Head())[1][:-4]
    once = LEFT_FIRST
    for each in poses:
        once = advance(once, [each], each.at_s)
    assert once.done == 2
    assert advance(once, poses, poses[-1].at_s) == once
