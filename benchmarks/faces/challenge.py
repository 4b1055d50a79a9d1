"""The challenge against real turns played in the order asked, recordings, and tilted stills."""

import itertools
import random
from collections import Counter
from functools import cache

import numpy as np

from benchmarks.faces.corpus import STEP_S, arguments, frames_of, name, one_per_person, report
from livegrain.messages import Wants
from livegrain.session import challenge
from testbed.effects import shifted, tilted, wandering
from testbed.footage import at, back_and_forth, clip, period_s
from testbed.watching import detector, face_box, observer, watch

POSES = Wants(poses=True)
REACTION_S = 0.5
# Turns are picked out by the detector's six points, which the verifier does not use.
TURNED, FRONTAL = 0.3, 0.08
SHORTEST_TURN_S = 0.25


def perform(positions, targets, seed, pace=1.0):
    """Runs one challenge, walking `pace` of the `positions` a frame to each prompt's target."""
    running, watching = challenge.draw(random.Random(seed), 0.0), observer()
    sway = wandering(seed)
    here = goal = targets["centre"]
    asked, asked_s, now_s = None, 0.0, 0.0
    while prompt := running.prompt(now_s := now_s + STEP_S):
        if prompt.step != asked:
            asked, asked_s = prompt.step, now_s
        if now_s - asked_s >= REACTION_S:
            goal = targets[prompt.action]
        here += np.clip(goal - here, -pace, pace)
        # A held frame would be a frozen picture, which no real head is.
        frame = shifted(positions(round(here)), *next(sway))
        poses = watch([at(frame, now_s)], POSES, watching).poses
        running = challenge.advance(running, poses, now_s)
    return running


def turns_in(frames) -> np.ndarray:
    found = [detector().detect(frame) for frame in frames]
    return np.array([faces[0].turn if faces else np.nan for faces in found])


def sweep(turns, fps):
    """The frames at the ends and middle of the quickest turn from one side to the other."""
    lefts, rights = np.flatnonzero(turns > TURNED), np.flatnonzero(turns < -TURNED)
    if not (len(lefts) and len(rights)):
        return None
    left, right = min(itertools.product(lefts, rights), key=lambda ends: abs(ends[0] - ends[1]))
    low, high = sorted((left, right))
    onward = np.sign(left - right) * round(fps / 7.5)
    left, right = np.clip((left + onward, right - onward), 0, len(turns) - 1)
    return {"left": left, "right": right, "centre": low + np.nanargmin(abs(turns[low:high]))}


def single_turns(frames, turns):
    """For each turn, its time and whether the poses show it for as long as the verifier asks."""
    by_time = {pose.at_s: pose.yaw for pose in watch(frames, POSES).poses}
    yaws = np.array([by_time.get(frame.time_s, np.nan) for frame in frames])
    rest = yaws[(abs(turns) < FRONTAL) & ~np.isnan(yaws)]
    sides = (turns > TURNED).astype(int) - (turns < -TURNED)
    for side, group in itertools.groupby(range(len(frames)), sides.__getitem__):
        if side and len(rest) and len(run := list(group)) * STEP_S >= SHORTEST_TURN_S:
            shown = side * (yaws[run] - np.median(rest)) >= challenge.TURN_DEG
            yield frames[run[0]].time_s, (shown[1:] & shown[:-1]).any()


def real_turns(clips, tries):
    passed, reasons, single, people = {}, Counter(), {}, set()
    for each in clips:
        frames = frames_of(each)
        if not np.any(abs(turns_in(frames[::4])) > TURNED):
            continue
        for at_s, read in single_turns(frames, turns_in(frames)):
            single[f"{name(each)}@{at_s:.1f}"] = read
        # A person can stop between two of the frames that are sent, so the player has them all.
        filmed = clip(each.path)
        fps = 1 / period_s(filmed)
        if targets := sweep(turns_in(filmed), fps):
            people.add(name(each))
            for seed in range(tries):
                ended = perform(filmed.__getitem__, targets, len(passed), fps * STEP_S)
                passed[f"{name(each)}#{seed}"] = ended.status == "passed"
                reasons[ended.reason] += 1
    report("single real turns read on the right side", single, False)
    report(f"challenges passed with real turns from {len(people)} clips", passed, False)
    print("reasons:", dict(reasons))


def recordings(clips, draws):
    passes = {}
    for each in clips:
        poses = watch(back_and_forth(frames_of(each), 25), POSES).poses
        passes[name(each)] = 0
        for seed in range(draws):
            running = challenge.draw(random.Random(seed), 0.0)
            for pose in poses:
                running = challenge.advance(running, [pose], pose.at_s)
                if running.status != "running":
                    break
            passes[name(each)] += running.status == "passed"
    print(f"recordings: {sum(passes.values())} passes in {len(passes)} x {draws} challenges")


def stills(clips):
    passed, spans = {}, {}
    for seed, each in enumerate(clips):
        frame = frames_of(each, 0.1)[0]
        box = face_box(frame)
        for kind, shear in (("tilted", 0.0), ("sheared", 0.04), ("sheared back", -0.04)):

            @cache
            def position(step, frame=frame, box=box, shear=shear):
                return tilted(frame, box, 6 * (step - 10), shear * (step - 10))

            case = f"{name(each)}:{kind}"
            steps = [*range(10, 20), *range(20, 0, -1)]
            swept = watch((at(position(s), n * STEP_S) for n, s in enumerate(steps)), POSES).poses
            spans[case] = max((abs(pose.yaw - swept[0].yaw) for pose in swept), default=0)
            # One that never reads as a turn cannot pass a single step.
            targets = {"left": 19, "centre": 10, "right": 1}
            passed[case] = spans[case] > challenge.CENTRE_DEG and (
                perform(position, targets, seed).status == "passed"
            )
    report("challenges passed by a warped still", passed, True)
    one_side = {case: span >= challenge.TURN_DEG for case, span in spans.items()}
    report("sweeps to 60 degrees each way that read as a turn", one_side, True)
    print(f"yaw read: median {np.median([*spans.values()]):.1f}, most {max(spans.values()):.1f}")


def main() -> None:
    args = arguments(__doc__, tries=3, draws=300, parts="turns,stills,recordings")
    if "turns" in args.parts:
        real_turns(args.live + args.long, args.tries)
    if "stills" in args.parts:
        stills(one_per_person(args.live))
    if "recordings" in args.parts:
        recordings(args.long, args.draws)


if __name__ == "__main__":
    main()
