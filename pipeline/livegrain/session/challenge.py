"""One try at a challenge: a short wait, then three random moves, and the verifier that follows it.

Any move but the one asked for fails, and so does one that begins before the first prompt. That
prompt comes at one of two moments, whose times to answer do not overlap. A recording therefore fits
one sequence at one moment at most, which is one draw in `DRAWS`.
"""

import itertools
import math
import random
from collections.abc import Sequence
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from livegrain.messages import Pose, Stored
from livegrain.session.moves import TURNS, Made, Move, MoveReader

Action = Literal["hold"] | Move
Outcome = Literal["passed", "wrong_move", "too_early", "too_slow", "unseen"]

STEPS = 3
# Only a turn shows depth, so every sequence has one. No move comes twice, so a bent photo that
# can fake one turn must fake something else too, beyond coming nearer.
SEQUENCES: list[tuple[Move, ...]] = [
    moves for moves in itertools.permutations(get_args(Move), STEPS) if set(moves) & set(TURNS)
]
MOMENTS = 2
DRAWS = len(SEQUENCES) * MOMENTS

BEGIN_WITHIN_S = 2.4  # of the first prompt
STEP_S = 4.5  # to finish any move
MAX_DELAY_S = 2.0
_REST_S = 0.5  # of stillness, which sets where the head rests
_LEAD_S = 0.5  # from then until the earlier moment
_UNSEEN_S = 2.0  # past a deadline with no pose, by when any problem has been reported


class Prompt(msgspec.Struct, frozen=True):
    action: Action
    step: int  # from 1; 0 while the person is to hold still
    steps: int
    remaining_s: float  # 0 while holding, since it would tell when the first move comes
    progress: float


class Attempt(Stored, frozen=True):
    """Only its `prompt` may be shown: the rest holds the answers."""

    moves: tuple[Move, ...]
    moment: int
    delay_s: float  # added to every limit, for the prompt's way out and the video's way back
    prompted_s: float  # when the current step is shown; until there is a reader, when it all began
    resting: tuple[Pose, ...] = ()
    reader: MoveReader | None = None
    done: int = 0
    moved_s: float = math.inf  # when the first move was made
    stalled: bool = False  # the video paused, so a failure may be the network's
    outcome: Outcome | None = None

    def prompt(self, now_s: float) -> Prompt:
        """After the last move, the person holds still again if their face is yet to be matched."""
        if not self.reader or self.outcome or (self.done == 0 and now_s < self.prompted_s):
            return Prompt("hold", 0, STEPS, 0.0, 0.0)
        move = self.moves[self.done]
        remaining_s = min(max(self.prompted_s + STEP_S - now_s, 0.0), STEP_S)
        return Prompt(move, self.done + 1, STEPS, remaining_s, self.reader.progress(move))


def draw(rng: random.Random, now_s: float, delay_s: float = 0.0) -> Attempt:
    """The page reports `delay_s`. A longer one also parts the moments, so a lie is no help."""
    return Attempt(rng.choice(SEQUENCES), rng.randrange(MOMENTS), min(delay_s, MAX_DELAY_S), now_s)


def advance(attempt: Attempt, poses: Sequence[Pose], now_s: float) -> Attempt:
    """Follows `poses`. Any that it has already followed change nothing."""
    for pose in poses:
        if attempt.outcome is None:
            attempt = (_follow if attempt.reader else _rest)(attempt, pose, now_s)
    late_s = now_s - attempt.prompted_s - attempt.delay_s
    if attempt.outcome is None and late_s > STEP_S + _UNSEEN_S:
        return replace(attempt, outcome="unseen")
    return attempt


def _rest(attempt: Attempt, pose: Pose, now_s: float) -> Attempt:
    if pose.at_s <= (attempt.resting[-1].at_s if attempt.resting else attempt.prompted_s):
        return attempt
    resting = (*attempt.resting, pose)
    # Someone who has just reached for the mouse is still settling.
    while not MoveReader.at_rest(resting).is_still(resting):
        resting = resting[1:]
    if pose.at_s > attempt.prompted_s + STEP_S:
        return replace(attempt, outcome="too_early")
    if pose.at_s - resting[0].at_s < _REST_S:
        return replace(attempt, resting=resting)
    prompted_s = now_s + _LEAD_S + attempt.moment * (BEGIN_WITHIN_S + attempt.delay_s)
    return replace(attempt, resting=(), reader=MoveReader.at_rest(resting), prompted_s=prompted_s)


def _follow(attempt: Attempt, pose: Pose, now_s: float) -> Attempt:
    assert attempt.reader
    if pose.at_s <= attempt.reader.latest.at_s:
        return attempt
    if pose.at_s > attempt.prompted_s + attempt.delay_s + STEP_S:
        return replace(attempt, outcome="too_slow")
    reader, made = attempt.reader.read(pose)
    attempt = replace(attempt, reader=reader)
    if not made:
        return attempt
    if fault := _fault(attempt, made):
        return replace(attempt, outcome=fault)
    if attempt.done + 1 == STEPS:
        return replace(attempt, outcome="passed")
    moved_s = min(attempt.moved_s, pose.at_s)
    return replace(attempt, done=attempt.done + 1, prompted_s=now_s, moved_s=moved_s)


def _fault(attempt: Attempt, made: Made) -> Outcome | None:
    reaction_s = made.began_s - attempt.prompted_s
    if attempt.done == 0 and reaction_s < 0:
        return "too_early"
    if made.move != attempt.moves[attempt.done]:
        return "wrong_move"
    if attempt.done == 0 and reaction_s >= BEGIN_WITHIN_S + attempt.delay_s:
        return "too_slow"
    return None
