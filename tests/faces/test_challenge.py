import random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.messages import Pose
from livegrain.session.challenge import RANDOM_STEPS, STEP_S, Challenge, advance, draw, fail

YAW = {"left": 30.0, "right": -30.0, "centre": 0.0}
seeds = st.integers(0, 2**32)


def play(challenge, aim, fps=15, speed_deg_s=90.0, yaw=0.0):
    """A head that moves towards `aim(prompt, now_s)`. Returns the ended challenge and its poses."""
    poses = []
    while prompt := challenge.prompt(now_s := (len(poses) + 1) / fps):
        reach = speed_deg_s / fps
        yaw += min(max(aim(prompt, now_s) - yaw, -reach), reach)
        poses.append(Pose(now_s, yaw))
        challenge = advance(challenge, poses[-1:], now_s)
    return challenge, poses


def obey(prompt, _):
    return YAW[prompt.action]


def every_challenge():
    sequences = {draw(random.Random(seed), 0.0) for seed in range(2000)}
    assert len(sequences) == 2**RANDOM_STEPS
    return sequences


def replay(challenge, poses):
    for pose in poses:
        challenge = advance(challenge, [pose], pose.at_s)
        if challenge.status != "running":
            break
    return challenge


@given(seeds, st.sampled_from([5, 15, 30]), st.floats(30, 200), st.floats(-18, 18))
def test_whoever_follows_the_prompts_passes(seed, fps, speed_deg_s, camera_deg):
    def aim(prompt, _):
        return camera_deg + YAW[prompt.action]

    ended, _ = play(draw(random.Random(seed), 0.0), aim, fps, speed_deg_s, camera_deg)
    assert (ended.status, ended.reason) == ("passed", None)


@given(seeds)
def test_turning_the_other_way_fails(seed):
    ended, _ = play(draw(random.Random(seed), 0.0), lambda *asked: -obey(*asked))
    assert (ended.status, ended.reason) == ("failed", "wrong_turn")


@pytest.mark.parametrize("seed", range(5))
def test_a_recording_of_a_pass_passes_no_other_challenge(seed):
    recorded = draw(random.Random(seed), 0.0)
    _, poses = play(recorded, obey)
    passed = [each for each in every_challenge() if replay(each, poses).status == "passed"]
    assert passed == [recorded]


@pytest.mark.parametrize("pause_s", [0.0, 0.7, 1.1, 1.4, 2.0])
def test_shaking_the_head_at_any_rhythm_passes_one_challenge_at_most(pause_s):
    centre = [0.0] * round(15 * pause_s)
    yaws = [0.0] * 25 + ([30.0] * 5 + centre + [-30.0] * 5 + centre) * 8
    poses = [Pose((n + 1) / 15, yaw) for n, yaw in enumerate(yaws)]
    assert sum(replay(each, poses).status == "passed" for each in every_challenge()) == 1


def test_a_still_head_or_no_head_runs_out_of_time():
    drawn = draw(random.Random(0), 0.0)
    assert play(drawn, lambda *_: 0.0)[0].reason == "too_slow"
    assert advance(drawn, (), STEP_S).status == "running"
    assert advance(drawn, (), STEP_S + 1).reason == "too_slow"


def test_poses_from_before_the_challenge_or_after_the_deadline_do_not_count():
    drawn = draw(random.Random(0), 100.0)
    for start_s in (98.0, 100 + STEP_S):
        poses = [Pose(start_s + n / 15, 0.0) for n in range(1, 20)]
        assert advance(drawn, poses, 100.0).done == 0


def test_one_stray_pose_is_not_a_turn():
    drawn = Challenge(("centre", "left"), deadline_s=STEP_S, seen_s=0.0)
    poses = [Pose(n / 15, {25: -40.0, 30: 40.0}.get(n, 0.0)) for n in range(1, 35)]
    followed = replay(drawn, poses)
    assert (followed.status, followed.done) == ("running", 1)


def test_repeated_poses_change_nothing():
    drawn = draw(random.Random(1), 0.0)
    poses = play(drawn, obey)[1][:50]
    once = replay(drawn, poses)
    assert once.done > 1
    assert advance(once, poses, poses[-1].at_s) == once


def test_a_prompt_shows_one_step_and_an_ended_challenge_stays_ended():
    drawn = draw(random.Random(0), 0.0)
    shown = msgspec.to_builtins(drawn.prompt(1.0))
    assert shown == {"action": "centre", "step": 1, "steps": 8, "remaining_s": STEP_S - 1}
    passed, poses = play(drawn, obey)
    assert fail(passed, "spoof") == advance(passed, (), 999.0) == passed
    failed = fail(drawn, "spoof")
    assert replay(failed, poses) == failed
    assert failed.prompt(0.0) is None
