"""A random, timed sequence of head turns, and the verifier that follows it.

The head's path is read as a series of rests: left, right or centre. That reading does not depend on
what was asked, and any rest but the one asked for fails. A recording therefore fits one sequence at
most, and with two choices at each of seven steps it passes one challenge in 128 at best.
"""

import random
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from livegrain.messages import Pose

Action = Literal["left", "right", "centre"]  # the person's own left and right

RANDOM_STEPS = 7
STEP_S = 4.0
TURN_DEG = 16.0
CENTRE_DEG = 8.0
_ACTIONS: tuple[Action, ...] = ("left", "right", "centre")
# A camera beside the screen sees an attentive face at an angle, so the first rest sets the centre.
_FIRST_CENTRE_DEG = 20.0
# The centre takes longest, because a turn from one side to the other passes through it.
_REST_S: dict[Action, float] = {"left": 0.1, "right": 0.1, "centre": 1.2}
_MAX_POSE_GAP_S = 0.7
_IN_FLIGHT_S = 0.5  # how long after its deadline a step waits for poses that were in time


class Prompt(msgspec.Struct, frozen=True):
    action: Action
    step: int  # from 1
    steps: int
    remaining_s: float


class Challenge(msgspec.Struct, frozen=True):
    """Only `status`, `reason` and `prompt` may be shown: `actions` holds the answers."""

    actions: tuple[Action, ...]
    deadline_s: float
    seen_s: float  # the newest pose used
    status: Literal["running", "passed", "failed"] = "running"
    reason: str | None = None
    done: int = 0
    centre_deg: float = 0.0
    heading: Action | None = None  # where the head points now, and since when
    heading_s: float = 0.0

    def prompt(self, now_s: float) -> Prompt | None:
        if self.status != "running":
            return None
        remaining_s = min(max(self.deadline_s - now_s, 0.0), STEP_S)
        return Prompt(self.actions[self.done], self.done + 1, len(self.actions), remaining_s)


def draw(rng: random.Random, now_s: float) -> Challenge:
    actions: list[Action] = ["centre"]
    for _ in range(RANDOM_STEPS):
        actions.append(rng.choice([action for action in _ACTIONS if action != actions[-1]]))
    return Challenge(tuple(actions), deadline_s=now_s + STEP_S, seen_s=now_s)


def fail(challenge: Challenge, reason: str) -> Challenge:
    if challenge.status != "running":
        return challenge
    return replace(challenge, status="failed", reason=reason)


def advance(challenge: Challenge, poses: Sequence[Pose], now_s: float) -> Challenge:
    """Follows `poses`, and fails with `wrong_turn` or `too_slow`. Repeated poses change nothing."""
    for pose in poses:
        if challenge.status == "running" and challenge.seen_s < pose.at_s <= challenge.deadline_s:
            challenge = _follow(challenge, pose, now_s)
    if now_s > challenge.deadline_s + _IN_FLIGHT_S:
        return fail(challenge, "too_slow")
    return challenge


def _heading(challenge: Challenge, yaw_deg: float) -> Action | None:
    if challenge.done == 0:
        return "centre" if abs(yaw_deg) <= _FIRST_CENTRE_DEG else None
    turn_deg = yaw_deg - challenge.centre_deg
    if abs(turn_deg) >= TURN_DEG:
        return "left" if turn_deg > 0 else "right"
    return "centre" if abs(turn_deg) <= CENTRE_DEG else None


def _follow(challenge: Challenge, pose: Pose, now_s: float) -> Challenge:
    heading = _heading(challenge, pose.yaw)
    held = heading == challenge.heading and pose.at_s - challenge.seen_s <= _MAX_POSE_GAP_S
    if challenge.done == 0 and abs(pose.yaw - challenge.centre_deg) > CENTRE_DEG:
        challenge, held = replace(challenge, centre_deg=pose.yaw), False
    heading_s = challenge.heading_s if held else pose.at_s
    challenge = replace(challenge, seen_s=pose.at_s, heading=heading, heading_s=heading_s)
    last_rest = challenge.actions[challenge.done - 1] if challenge.done else None
    if heading is None or heading == last_rest or pose.at_s - heading_s < _REST_S[heading]:
        return challenge
    if heading != challenge.actions[challenge.done]:
        return fail(challenge, "wrong_turn")
    if challenge.done + 1 == len(challenge.actions):
        return replace(challenge, status="passed")
    return replace(challenge, done=challenge.done + 1, deadline_s=now_s + STEP_S)
